/** The panel's two tabs. */

import { find } from "../dom";

const NAMES = ["explore", "edit"] as const;
type Name = (typeof NAMES)[number];

export class Tabs {
  readonly #onEdit: () => void;

  constructor(onEdit: () => void) {
    this.#onEdit = onEdit;
    for (const [index, name] of NAMES.entries()) {
      const other = NAMES[1 - index];
      find(`#${name}-tab`).addEventListener("click", () => this.show(name));
      find(`#${name}-tab`).addEventListener("keydown", ({ key }) => {
        if (key !== "ArrowLeft" && key !== "ArrowRight") return;
        this.show(other);
        find(`#${other}-tab`).focus();
      });
    }
  }

  show(chosen: Name): void {
    for (const name of NAMES) {
      find(`#${name}`).hidden = name !== chosen;
      find(`#${name}-tab`).ariaSelected = String(name === chosen);
    }
    if (chosen === "edit") this.#onEdit();
  }
}
