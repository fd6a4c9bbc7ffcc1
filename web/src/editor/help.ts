/** What there is to say about a word of a scene. */

import { fill, readable } from "./names";
import { scopeOf, type PlacedToken, type Reading } from "./reading";
import { contents, formulaTokens, type Span } from "./tokens";
import type { Entry, FormulaFunction, Scope, Signal } from "./vocabulary";

export interface Help {
  title: string;
  /** Code in it stands between backticks. */
  text: string;
  facts: string[];
}

type PlacedHelp = Span & Help;

export function helpOfEntry(entry: Entry): Help {
  const facts = [
    entry.required && "required",
    entry.default && `default: ${entry.default}`,
    entry.range && `range: ${entry.range}`,
    entry.dimension && `dimension: ${entry.dimension}`,
  ];
  return { title: entry.name, text: entry.help, facts: facts.filter((fact) => typeof fact === "string") };
}

export function helpOfSignal(name: string, signal: Signal): Help {
  return { title: name, text: signal.help, facts: signal.dimension ? [`dimension: ${signal.dimension}`] : [] };
}

export function helpOfFunction(called: FormulaFunction): Help {
  return { title: `${called.name}(${called.arguments})`, text: called.help, facts: [] };
}

/** The help for the word that has the character at this position. */
export function helpAt(reading: Reading, position: number): PlacedHelp | undefined {
  const token = reading.before(position + 1);
  if (!token || token.to <= position) return undefined;
  const scope = token.type === "string" ? scopeOf(token.place) : undefined;
  if (scope) return helpInFormula(reading, token, scope, position);
  const help = token.named ? helpOfEntry(token.named) : helpOfName(reading, token);
  return help && { from: token.from, to: token.to, ...help };
}

function helpOfName(reading: Reading, token: PlacedToken): Help | undefined {
  const { shape } = token.place;
  if (token.type !== "string" || shape?.is !== "name" || !("known" in shape.of)) return undefined;
  const { text } = contents(token);
  const signal = shape.of.known.flatMap((pattern) => fill(pattern, reading)).find(({ name }) => name === text)?.signal;
  return signal && helpOfSignal(text, signal);
}

function helpInFormula(reading: Reading, string: PlacedToken, scope: Scope, position: number): PlacedHelp | undefined {
  const token = formulaTokens(string).find(({ from, to }) => from <= position && position < to);
  if (!token) return undefined;
  const { from, to } = token;
  const word = token.text.replaceAll("`", "");
  if (token.type === "function") {
    const called = reading.vocabulary.functions.find(({ name }) => name === word);
    return called && { from, to, ...helpOfFunction(called) };
  }
  const read = token.type === "name" ? readable(scope, reading).find(({ name }) => name === word) : undefined;
  return read && { from, to, ...helpOfSignal(word, read.signal) };
}
