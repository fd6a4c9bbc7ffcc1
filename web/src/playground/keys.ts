/** Keys that work anywhere on a part of the page, except in a control that has its own use for them. */

export function listenForKeys(part: HTMLElement, actions: Record<string, () => void>): void {
  addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (part.hidden || ctrlKey || metaKey || altKey || event.defaultPrevented || !Object.hasOwn(actions, key)) return;
    const typing = "input:not([type=range], [type=checkbox]), select, .cm-editor";
    const owners = key === " " ? `${typing}, button, summary, [type=checkbox]` : typing;
    if (target instanceof Element && target.closest(owners)) return;
    // Escape also closes menus.
    if (key !== "Escape") event.preventDefault();
    actions[key]();
  });
}
