/** The editor's look, from the page's colours. */

import { EditorView } from "@codemirror/view";

const tint = (colour: string, percent: number): string => `color-mix(in srgb, var(${colour}) ${percent}%, transparent)`;

const underline = (colour: string): Record<string, string> => ({
  backgroundImage: "none",
  backgroundColor: tint(colour, 14),
  textDecoration: `underline wavy var(${colour}) 1px`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

const dot = (colour: string): Record<string, string> => ({ content: "normal", background: `var(${colour})` });

export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--ink)", backgroundColor: "var(--surface)", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--accent)", outline: "none" },
  ".cm-content ::selection": { backgroundColor: tint("--accent", 28) },
  ".cm-activeLine, .cm-activeLineGutter": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine": { backgroundColor: tint("--ink", 4) },
  "&.cm-focused .cm-activeLineGutter": { color: "var(--accent)" },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: tint("--accent", 22) },
  ".cm-snippetFieldPosition": { borderColor: "var(--muted)" },
  ".cm-gutters": { color: "var(--muted)", backgroundColor: "var(--surface)", border: "none" },

  ".cm-scene-comment": { color: "var(--muted)", fontStyle: "italic" },
  ".cm-scene-mark, .cm-scene-formula": { color: "var(--muted)" },
  ".cm-scene-string": { color: "var(--accent)" },
  ".cm-scene-number, .cm-scene-unit": { color: "light-dark(#a3480e, #f2a974)" },
  ".cm-scene-variant, .cm-scene-function, .cm-scene-keyword": { color: "light-dark(#7741b8, #c9a6f7)" },
  ".cm-scene-name": { color: "light-dark(#1c5fb8, #86b9f9)" },

  ".cm-lintRange-error": underline("--danger"),
  ".cm-lintRange-warning": underline("--warning"),
  ".cm-gutter-lint": { width: "12px" },
  ".cm-gutter-lint .cm-gutterElement": { padding: "7px 0 0 5px" },
  ".cm-lint-marker": { width: "7px", height: "7px", borderRadius: "50%" },
  ".cm-lint-marker-error": dot("--danger"),
  ".cm-lint-marker-warning": dot("--warning"),
  ".cm-diagnostic": { padding: "6px 10px", overflowWrap: "anywhere" },
  ".cm-diagnostic-error": { borderLeft: "3px solid var(--danger)" },
  ".cm-diagnostic-warning": { borderLeft: "3px solid var(--warning)" },

  ".cm-tooltip": {
    maxWidth: "min(26rem, 90vw)",
    color: "var(--ink)",
    backgroundColor: "var(--surface)",
    border: "1px solid var(--line)",
    borderRadius: "6px",
    boxShadow: "0 4px 16px rgb(0 0 0 / 0.14)",
  },
  ".cm-tooltip-section:not(:first-child)": { borderTop: "1px solid var(--line)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--font-mono)", minWidth: "12rem", maxHeight: "14rem" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { color: "inherit", background: tint("--accent", 16) },
  ".cm-completionMatchedText": { color: "var(--accent)", fontWeight: "600", textDecoration: "none" },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
  ".cm-tooltip.cm-completionInfo": { padding: "0" },
  ".cm-scene-help": { maxWidth: "20rem", padding: "8px 10px", lineHeight: "1.45" },
  ".cm-scene-help p": { margin: "2px 0" },
  ".cm-scene-help strong, .cm-scene-help code": { fontFamily: "var(--font-mono)" },
  ".cm-scene-help small": { color: "var(--muted)" },
});
