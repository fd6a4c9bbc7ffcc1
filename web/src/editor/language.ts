/** Teaches CodeMirror the language of scenes: colours, indentation, completion and help. */

import { autocompletion, pickedCompletion, snippet, startCompletion } from "@codemirror/autocomplete";
import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import { indentService, indentUnit } from "@codemirror/language";
import { EditorState, RangeSetBuilder, StateField, type Extension } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, type DecorationSet, type ViewUpdate } from "@codemirror/view";
import { helpAt, type Help } from "./help";
import { Reading, scopeOf, type PlacedToken } from "./reading";
import { suggestionsAt, type Suggestion } from "./suggestions";
import { formulaTokens, type Token } from "./tokens";
import type { Vocabulary } from "./vocabulary";

type ReadingField = StateField<Reading>;

const INDENT = "    ";
/** In columns. A narrow editor has few. */
const MOST_HANG = 16;

export function sceneLanguage(vocabulary: Vocabulary): Extension {
  const reading = StateField.define<Reading>({
    create: (state) => new Reading(state.doc.toString(), vocabulary),
    update: (old, change) => (change.docChanged ? new Reading(change.newDoc.toString(), vocabulary) : old),
  });
  return [
    reading,
    EditorState.languageData.of(() => [
      {
        commentTokens: { line: "//" },
        closeBrackets: { brackets: ["(", "[", "{", '"'], before: ')]}:,"' },
        indentOnInput: /^\s*[)\]}]$/,
      },
    ]),
    indentUnit.of(INDENT),
    indentation(reading),
    EditorView.decorations.of(hangingIndents),
    EditorView.decorations.of((view) => colours(view.state.field(reading), view)),
    autocompletion({ override: [completions(reading)], icons: false }),
    EditorView.updateListener.of(offerForBlank),
    hoverTooltip((view, position, side) => {
      const help = helpAt(view.state.field(reading), side < 0 ? position - 1 : position);
      return help ? { pos: help.from, end: help.to, above: true, create: () => ({ dom: card(help) }) } : null;
    }),
  ];
}

/** A line goes one level deeper than that of the bracket that holds it. */
function indentation(reading: ReadingField): Extension {
  return indentService.of((context, position) => {
    const { opening } = context.state.field(reading).placeAt(position).group;
    if (opening === undefined) return 0;
    const closes = /^\s*[)\]}]/.test(context.textAfterPos(position));
    return context.lineIndent(opening, -1) + (closes ? 0 : context.unit);
  });
}

/** The rest of a line that wraps stays under its beginning. */
function hangingIndents({ state, viewport }: EditorView): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>();
  for (let number = state.doc.lineAt(viewport.from).number; number <= state.doc.lineAt(viewport.to).number; number++) {
    const { from, text } = state.doc.line(number);
    const hang = Math.min(text.search(/[^ ]|$/), MOST_HANG) + 2;
    const style = `text-indent: -${hang}ch; padding-left: ${hang + 1}ch`;
    marks.add(from, from, Decoration.line({ attributes: { style } }));
  }
  return marks.finish();
}

function colours(reading: Reading, { viewport }: EditorView): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>();
  const visible = reading.tokens.filter(({ from, to }) => to > viewport.from && from < viewport.to);
  for (const { from, to, type } of visible.flatMap(coloured)) {
    marks.add(from, to, Decoration.mark({ class: `cm-scene-${type}` }));
  }
  return marks.finish();
}

function coloured(token: PlacedToken): Token<string>[] {
  if (token.type === "word") return [{ ...token, type: token.place.wants === "field" ? "field" : "variant" }];
  if (token.type !== "string" || !scopeOf(token.place)) return [token];
  return [{ ...token, type: "formula" }, ...formulaTokens(token)];
}

function completions(reading: ReadingField): CompletionSource {
  return (context) => {
    const found = suggestionsAt(context.state.field(reading), context.pos);
    // A list that opened by itself after a comma would take the Enter that was meant to end the line.
    const isBegun = found && (found.from < context.pos || context.matchBefore(/"/));
    if (!found || !(context.explicit || isBegun)) return null;
    return { from: found.from, to: found.to, options: found.options.map(completion) };
  };
}

function completion({ label, template, detail, help, isLikely }: Suggestion): Completion {
  return {
    label,
    detail,
    type: template?.includes("${}") ? "template" : undefined,
    apply: template && snippet(template),
    info: help && (() => card(help)),
    boost: isLikely ? 1 : 0,
  };
}

/** A completion that leaves a blank goes on to what fits there. */
function offerForBlank({ transactions, view }: ViewUpdate): void {
  if (transactions.some((change) => change.annotation(pickedCompletion)?.type === "template")) startCompletion(view);
}

function card({ title, text, facts }: Help): HTMLElement {
  const element = (tag: string, ...children: (Node | string)[]): HTMLElement => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };
  const sentence = text.split("`").map((part, index) => (index % 2 ? element("code", part) : part));
  const whole = element("div", element("strong", title), element("p", ...sentence));
  if (facts.length > 0) whole.append(element("small", facts.join(" · ")));
  whole.className = "cm-scene-help";
  return whole;
}
