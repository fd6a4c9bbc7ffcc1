/** Reads a scene along its vocabulary, to tell what belongs at each place of the text. It goes on past any mistake. */

import { contents, ronTokens, type RonToken } from "./tokens";
import type { Entry, Form, Scope, Shape, Vocabulary } from "./vocabulary";

/** What a pair of brackets holds. */
interface Group {
  /** The place of its opening bracket; none for the whole text. */
  outer?: Place;
  /** Where that bracket stands. */
  opening?: number;
  /** What each of its items begins with. */
  start: Pick<Place, "wants" | "shape">;
  /** The shape of a map's values. */
  values?: Shape;
  /** Its fields or keys. */
  written: Set<string>;
}

export interface Place {
  group: Group;
  wants: "field" | "key" | "value" | "mark";
  /** That of the key or the value that is wanted or under way. For a field it is the form that has the field. */
  shape?: Shape;
  /** The nearest field or variant. */
  entry?: Entry;
}

export interface PlacedToken extends RonToken {
  place: Place;
  after: Place;
  /** The field or variant that it names. */
  named?: Entry;
}

export class Reading {
  readonly tokens: PlacedToken[] = [];
  /** The scene's own names, by placeholder. */
  readonly declared = new Map<string, Set<string>>();
  private readonly beginning: Place;

  constructor(
    text: string,
    readonly vocabulary: Vocabulary,
  ) {
    this.beginning = firstPlace({ start: { wants: "value", shape: SCENE }, written: new Set() });
    let place = this.beginning;
    const tokens = ronTokens(text);
    tokens.forEach((token, index) => {
      // A field is still a field when the comma before it is yet to be typed.
      if (token.type === "word" && tokens[index + 1]?.text === ":") place = firstPlace(place.group);
      const named = token.type === "word" ? this.named(token.text, place) : undefined;
      const after = this.advance(place, token, named);
      this.tokens.push({ ...token, place, after, named });
      place = after;
    });
  }

  /** The last token that begins before a position. */
  before(position: number): PlacedToken | undefined {
    return this.tokens.findLast((token) => token.from < position);
  }

  /** The place of a position between tokens. */
  placeAt(position: number): Place {
    return this.before(position)?.after ?? this.beginning;
  }

  form(shape: Shape | undefined): Form | undefined {
    return shape?.is === "form" ? this.vocabulary.forms[shape.of] : undefined;
  }

  /** The fields or the variants that can be named at a place. */
  entries({ wants, shape }: Place): Entry[] {
    const form = this.form(shape);
    return form && wants === (form.isChoice ? "value" : "field") ? form.entries : [];
  }

  private named(word: string, place: Place): Entry | undefined {
    return this.entries(place).find((entry) => entry.name === word);
  }

  private advance(place: Place, token: RonToken, named: Entry | undefined): Place {
    const { group } = place;
    if (token.type === "comment") return place;
    if (token.type === "string") this.noteName(place, contents(token).text);
    if (place.wants === "field" && token.type === "word") {
      group.written.add(token.text);
      return { group, wants: "mark", shape: named?.shape, entry: named };
    }
    if (named) return { group, wants: "mark", shape: named.shape, entry: named };
    switch (token.text) {
      case "(":
      case "[":
      case "{":
        return firstPlace({ outer: place, opening: token.from, written: new Set(), ...this.inside(place, token) });
      case ")":
      case "]":
      case "}":
        return { ...(group.outer ?? place), wants: "mark" };
      case ",":
        return firstPlace(group);
      case ":":
        return { ...place, wants: "value", shape: group.values ?? place.shape };
      default:
        return { ...place, wants: "mark" };
    }
  }

  private inside({ shape }: Place, bracket: RonToken): Pick<Group, "start" | "values"> {
    const values = (item?: Shape): Pick<Group, "start"> => ({ start: { wants: "value", shape: item } });
    if (bracket.text === "(") {
      // Other round brackets are a variant's or those of `Some`, around the value itself.
      return this.form(shape)?.isChoice === false ? { start: { wants: "field", shape } } : values(shape);
    }
    if (bracket.text === "{" && shape?.is === "map") {
      return { start: { wants: "key", shape: { is: "name", of: shape.of[0] } }, values: shape.of[1] };
    }
    if (bracket.text === "[" && shape?.is === "list") return values(shape.of);
    if (bracket.text === "[" && shape?.is === "perAxis") return values({ is: "number" });
    return values();
  }

  private noteName({ group, wants, shape }: Place, name: string): void {
    if (wants === "key") group.written.add(name);
    if (shape?.is !== "name" || !("new" in shape.of) || name === "") return;
    this.declared.set(shape.of.new, (this.declared.get(shape.of.new) ?? new Set<string>()).add(name));
  }
}

const SCENE: Shape = { is: "form", of: "Scene" };

function firstPlace(group: Group): Place {
  return { group, ...group.start, entry: group.outer?.entry };
}

/** What a string at this place is a formula of, if it is one. */
export function scopeOf({ shape }: Place): Scope | undefined {
  if (shape?.is === "formula") return shape.of;
  return shape?.is === "number" || shape?.is === "perAxis" ? "constants" : undefined;
}
