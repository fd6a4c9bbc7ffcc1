/** An editor for scenes. It needs no engine: its host checks the text, and hands it the problems. */

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, nextDiagnostic, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { sceneLanguage } from "./language";
import type { Problem } from "./problem";
import { theme } from "./theme";
import type { Span } from "./tokens";
import type { Vocabulary } from "./vocabulary";

export interface EditorOptions {
  text: string;
  vocabulary: Vocabulary;
  /** After each edit of the user's; not after `setText`. */
  onChange(text: string): void;
  /** At Ctrl-Enter or Cmd-Enter. */
  onRun(): void;
}

export interface Editor {
  text(): string;
  /** Replaces the text, and with it the problems. The user can undo that. */
  setText(text: string): void;
  /** Marks these in place of the earlier ones. The marks move with further edits. */
  showProblems(problems: Problem[]): void;
  /** Selects the problem's place, scrolls to it, and takes the focus. */
  reveal(problem: Problem): void;
  focus(): void;
  destroy(): void;
}

const byHost = Annotation.define<true>();

export function createEditor(parent: HTMLElement, options: EditorOptions): Editor {
  const run = (): boolean => {
    options.onRun();
    return true;
  };
  const view = new EditorView({
    parent,
    doc: normalised(options.text),
    extensions: [
      // Tab is left to the browser, so that the keyboard can always go on to the rest of the page.
      keymap.of([
        { key: "Mod-Enter", run },
        { key: "F8", run: nextDiagnostic },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      history(),
      lintGutter(),
      lineNumbers(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      bracketMatching(),
      closeBrackets(),
      indentOnInput(),
      sceneLanguage(options.vocabulary),
      theme,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Scene" }),
      EditorView.updateListener.of(({ transactions, state }) => {
        const isEdit = transactions.some((change) => change.docChanged && !change.annotation(byHost));
        if (isEdit) options.onChange(state.doc.toString());
      }),
    ],
  });

  // The text may have shrunk since it was checked.
  const spanOf = ({ from, to }: Problem): Span => {
    const end = view.state.doc.length;
    return { from: Math.min(from, end), to: Math.min(to, end) };
  };
  const diagnostic = (problem: Problem): Diagnostic => {
    // Only its report says where a problem of another file is.
    const message = problem.to === 0 ? problem.report : problem.message;
    return { ...spanOf(problem), severity: problem.severity, message };
  };

  const editor: Editor = {
    text: () => view.state.doc.toString(),
    setText(text) {
      const insert = normalised(text);
      if (insert === editor.text()) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: byHost.of(true) });
      editor.showProblems([]);
    },
    showProblems: (problems) => view.dispatch(setDiagnostics(view.state, problems.map(diagnostic))),
    reveal(problem) {
      const { from, to } = spanOf(problem);
      const effects = EditorView.scrollIntoView(from, { y: "center" });
      view.dispatch({ selection: { anchor: from, head: to }, effects });
      view.focus();
    },
    focus: () => view.focus(),
    destroy: () => view.destroy(),
  };
  return editor;
}

/** The text as the check reads it, so that both count the same positions. */
function normalised(text: string): string {
  return text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");
}
