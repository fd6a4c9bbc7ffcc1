/** What a scene says of itself in its first comment, and the notes on it. */

import { element, find } from "../dom";

export function showAbout(text: string, importNotes: string | undefined, warnings: string[]): void {
  const comment = /^(?:\/\/.*\n)*/.exec(text)?.[0] ?? "";
  // An imported scene has its notes after the first paragraph.
  const [paragraph] = comment.replace(/^\/\/ ?/gm, "").split("\n\n");
  const pieces = paragraph.split("`").map((piece, index) => (index % 2 === 1 ? element("code", {}, piece) : piece));
  find("#about").replaceChildren(...pieces.filter(Boolean));

  const notes = [importNotes, ...warnings].filter(Boolean).join("\n\n");
  find("#notes").hidden = notes === "";
  find("#notes summary").textContent = importNotes === undefined ? "Warnings" : "Notes on the import";
  find("#notes pre").textContent = notes;
}
