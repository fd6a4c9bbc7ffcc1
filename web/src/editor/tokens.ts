/** Cuts RON and formulas into tokens. Any text will do, since most is half written. */

export interface Span {
  from: number;
  to: number;
}

export interface Token<Type> extends Span {
  type: Type;
  text: string;
}

export type RonToken = Token<"comment" | "string" | "number" | "word" | "mark">;
export type FormulaToken = Token<"number" | "unit" | "function" | "keyword" | "name" | "mark">;

const RON = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*|#!\[[^\]]*\]?)`,
    String.raw`(?<string>r(?<hashes>#*)"[^]*?"\k<hashes>|"[^"\\]*(?:\\[^][^"\\]*)*"|".*)`,
    String.raw`(?<number>[+-]?\.?\d(?:[eE][+-]|[\w.])*)`,
    String.raw`(?<word>[\p{L}_][\p{L}\p{N}_]*)`,
    String.raw`\S`,
  ].join("|"),
  "gu",
);

export function ronTokens(text: string): RonToken[] {
  const tokens: RonToken[] = [];
  for (let match = RON.exec(text); match; match = RON.exec(text)) {
    if (match[0] === "/*") RON.lastIndex = endOfComment(text, match.index);
    const groups = match.groups;
    const type = (["comment", "string", "number", "word"] as const).find((name) => groups?.[name]) ?? "mark";
    tokens.push({ type, from: match.index, to: RON.lastIndex, text: text.slice(match.index, RON.lastIndex) });
  }
  return tokens;
}

/** Comments in RON nest. */
function endOfComment(text: string, from: number): number {
  let depth = 0;
  for (const mark of text.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return from + mark.index + 2;
  }
  return text.length;
}

/** What stands between a string's quotes, as it is written. */
export function contents(string: RonToken): Span & { text: string } {
  const start = string.text.indexOf('"') + 1;
  const text = string.text.slice(start).replace(/"#*$/, "");
  return { from: string.from + start, to: string.from + start + text.length, text };
}

const FORMULA = /(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|(?<name>(?:[\p{L}\p{N}_.]|`[^`]*`?)+)|\S/gu;
const KEYWORDS = ["and", "or", "not"];

export function formulaTokens(string: RonToken): FormulaToken[] {
  const formula = contents(string);
  const tokens: FormulaToken[] = [];
  for (const match of formula.text.matchAll(FORMULA)) {
    const text = match[0];
    const typeOfName = (): FormulaToken["type"] => {
      if (KEYWORDS.includes(text)) return "keyword";
      if (/^\s*\(/.test(formula.text.slice(match.index + text.length))) return "function";
      return tokens.at(-1)?.type === "number" ? "unit" : "name";
    };
    const type = match.groups?.number ? "number" : match.groups?.name ? typeOfName() : "mark";
    const from = formula.from + match.index;
    tokens.push({ type, text, from, to: from + text.length });
  }
  return tokens;
}
