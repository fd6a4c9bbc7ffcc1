/** What could be written where the cursor is. */

import { helpOfEntry, helpOfFunction, helpOfSignal, type Help } from "./help";
import { fill, readable } from "./names";
import { scopeOf, type Place, type PlacedToken, type Reading } from "./reading";
import { contents, formulaTokens, type Span } from "./tokens";
import type { Entry, Scope, Shape } from "./vocabulary";

export interface Suggestion {
  label: string;
  /** What is written, if it is more than the label. Each `${}` is a blank to fill in. */
  template?: string;
  detail?: string;
  help?: Help;
  /** Whether it is listed before others that match as well. */
  isLikely?: boolean;
}

/** Each of them would replace the span. */
export interface Suggestions extends Span {
  options: Suggestion[];
}

export function suggestionsAt(reading: Reading, position: number): Suggestions | undefined {
  const token = reading.before(position);
  if (token?.type === "string" && position <= contents(token).to) return inString(reading, token, position);
  const touched = token && position <= token.to && token.type !== "mark" ? token : undefined;
  if (!touched) return { from: position, to: position, options: atPlace(reading, reading.placeAt(position)) };
  if (touched.type !== "word") return undefined;
  const options = atPlace(reading, touched.place, touched.text);
  const next = reading.tokens.find(({ from }) => from >= touched.to)?.text;
  const isRenaming = next === ":" || next === "(";
  return { from: touched.from, to: touched.to, options: isRenaming ? options.map(withoutTemplate) : options };
}

function withoutTemplate(option: Suggestion): Suggestion {
  return { ...option, template: undefined };
}

/** `begun` is the word under the cursor, which does not count as written. */
function atPlace(reading: Reading, place: Place, begun?: string): Suggestion[] {
  if (place.wants === "mark") return [];
  if (place.shape?.is === "flag") return [{ label: "true" }, { label: "false" }];
  const isField = place.wants === "field";
  const entries = reading.entries(place).filter(({ name }) => name === begun || !place.group.written.has(name));
  const words = entries.map((entry) => ({
    label: entry.name,
    template: isField ? field(reading, entry) : variant(reading, entry),
    detail: entry.required ? "required" : undefined,
    help: helpOfEntry(entry),
    isLikely: entry.required,
  }));
  const quoted = (option: Suggestion): Suggestion => {
    return { ...option, template: `"${option.label}"${place.wants === "key" ? ": " : ""}` };
  };
  return [...words, ...names(reading, place, begun).map(quoted)];
}

function field(reading: Reading, entry: Entry): string {
  return `${entry.name}: ${blank(reading, entry.shape)}`;
}

function variant(reading: Reading, { name, shape }: Entry): string {
  if (shape.is === "nothing") return name;
  return shape.is === "form" ? name + blank(reading, shape) : `${name}(${blank(reading, shape)})`;
}

/** The brackets or quotes of a value, with the fields that it must have. */
function blank(reading: Reading, shape: Shape): string {
  const form = reading.form(shape);
  if (form && !form.isChoice) {
    const required = form.entries.filter((entry) => entry.required).map((entry) => field(reading, entry));
    return `(${required.join(", ") || "${}"})`;
  }
  if (shape.is === "list") return "[${}]";
  if (shape.is === "map") return "{${}}";
  return ["text", "name", "formula"].includes(shape.is) ? '"${}"' : "${}";
}

function names(reading: Reading, { shape, group }: Place, begun?: string): Suggestion[] {
  if (shape?.is !== "name" || !("known" in shape.of)) return [];
  return shape.of.known
    .flatMap((pattern) => fill(pattern, reading))
    .filter(({ name }) => name === begun || !group.written.has(name))
    .map(({ name, signal }) => ({ label: name, help: signal && helpOfSignal(name, signal) }));
}

function inString(reading: Reading, string: PlacedToken, position: number): Suggestions | undefined {
  const scope = scopeOf(string.place);
  if (!scope) {
    const { from, to, text } = contents(string);
    return { from, to, options: names(reading, string.place, text) };
  }
  const last = formulaTokens(string).findLast(({ from }) => from < position);
  const word = last && position <= last.to && last.type !== "mark" ? last : undefined;
  if (word?.type === "number") return undefined;
  const span = { from: word?.from ?? position, to: word?.to ?? position };
  if (word ? word.type === "unit" : last?.type === "number") {
    const units = reading.vocabulary.units.map((label) => ({ label, detail: "unit" }));
    return { ...span, options: [...units, { label: "and" }, { label: "or" }] };
  }
  const options = inFormula(reading, scope);
  return { ...span, options: word?.type === "function" ? options.map(withoutTemplate) : options };
}

function inFormula(reading: Reading, scope: Scope): Suggestion[] {
  const signals = readable(scope, reading).map(({ name, signal }) => ({
    label: /^[\p{L}_][\p{L}\p{N}_.]*$/u.test(name) ? name : `\`${name}\``,
    help: helpOfSignal(name, signal),
    isLikely: !signal.isParameter,
  }));
  const functions = reading.vocabulary.functions
    .filter(({ scopes }) => scopes.includes(scope))
    .map((called) => ({
      label: called.name,
      template: `${called.name}(\${})`,
      detail: `(${called.arguments})`,
      help: helpOfFunction(called),
    }));
  return [...signals, ...functions];
}
