/** The first page: the user's own scenes, and the bundled ones. */

import { CATALOGUE, titleOf, type Entry } from "./catalogue";
import { element, find } from "./dom";
import { attempt } from "./messages";
import { allLabels, forget, type Label } from "./shelf";

const THUMBNAILS = import.meta.glob<string>("./thumbnails/*.webp", {
  eager: true,
  import: "default",
  query: "?no-inline",
});

const own = element("section", { hidden: true });

find("#shelves").append(
  own,
  ...Object.entries(CATALOGUE).map(([heading, entries]) =>
    element("section", {}, ...shelf(heading, entries.map(card))),
  ),
);

export async function listOwnScenes(): Promise<void> {
  const kept = await allLabels();
  own.hidden = kept.length === 0;
  own.replaceChildren(...shelf("Your scenes", kept.map(ownCard)));
}

function shelf(heading: string, cards: HTMLElement[]): HTMLElement[] {
  return [element("h2", {}, heading), element("ul", {}, ...cards)];
}

function card({ name, title, blurb }: Entry): HTMLElement {
  const picture = element("img", { loading: "lazy", alt: "", src: THUMBNAILS[`./thumbnails/${name}.webp`] });
  const link = element("a", { className: "card", href: `#scene=${name}` }, picture);
  link.append(element("h3", {}, title), element("p", {}, blurb));
  return element("li", {}, link);
}

function ownCard([id, { name, savedAt }]: [string, Label]): HTMLElement {
  const title = titleOf(name);
  const when = new Date(savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const link = element("a", { href: `#own=${id}` }, title, element("span", { className: "hint" }, when));
  const remove = element("button", { className: "link", ariaLabel: `Delete ${title}` }, "Delete");
  remove.addEventListener("click", () => {
    if (confirm(`Delete “${title}” from this browser?`))
      attempt("It was not deleted", () => forget(id).then(listOwnScenes));
  });
  return element("li", { className: "own" }, link, remove);
}
