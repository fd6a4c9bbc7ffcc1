/** The whole syntax of scenes, as `crates/scene/src/vocabulary` declares it. */
export interface Vocabulary {
  /** By name. A scene is the form `Scene`. */
  forms: Record<string, Form>;
  /** Their names have placeholders, as in `cells.KIND`. */
  signals: Signal[];
  functions: FormulaFunction[];
  units: string[];
}

/** Fields in round brackets, or a choice of variants. */
export interface Form {
  isChoice: boolean;
  entries: Entry[];
}

/** A field or a variant. */
export interface Entry {
  name: string;
  help: string;
  shape: Shape;
  required: boolean;
  default?: string;
  range?: string;
  dimension?: string;
}

export type Shape =
  | { is: "nothing" | "flag" | "text" | "number" | "perAxis" | "any" }
  | { is: "formula"; of: Scope }
  | { is: "name"; of: Names }
  | { is: "list"; of: Shape }
  | { is: "map"; of: [Names, Shape] }
  | { is: "form"; of: string };

/** What a formula is about. */
export type Scope = "constants" | "scene" | "cell" | "pair" | "site";

/** The placeholder of the names that a place declares, or the names that it takes, with placeholders. */
export type Names = { new: string } | { known: string[] };

export interface Signal {
  name: string;
  help: string;
  dimension?: string;
  scopes: Scope[];
  isParameter: boolean;
}

export interface FormulaFunction {
  name: string;
  arguments: string;
  help: string;
  scopes: Scope[];
}
