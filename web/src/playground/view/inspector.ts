/** The card with the selected cell's values and compartments. */

import type { Cell, Compartment } from "../../morula";
import { element, find } from "../dom";
import { brief } from "../format";

/** `cell` is `null` if the one with this id is no longer there. */
export function showCell(id: number | null, cell: Cell | null): void {
  find("#inspector").hidden = id === null;
  if (id === null) return;
  find("#inspector h2").textContent = cell ? `Cell ${id} · ${cell.kind}` : `Cell ${id} is gone`;
  find("#inspector > div").replaceChildren(...(cell ? sections(cell) : []));
}

function sections({ parent, signals, parameters, compartments }: Cell): HTMLElement[] {
  return [
    values(parent === null ? signals : { parent, ...signals }),
    ...compartments.flatMap(compartment),
    element("h3", {}, "Parameters"),
    values(parameters),
  ];
}

function compartment({ name, depth, volume, amounts }: Compartment): HTMLElement[] {
  const concentrations = Object.entries(amounts).map(([species, amount]) => [`[${species}]`, amount / volume] as const);
  const parts = [element("h3", {}, `In ${name}`), values({ volume, ...Object.fromEntries(concentrations) })];
  for (const part of parts) part.style.marginLeft = `${depth * 10}px`;
  return parts;
}

function values(byName: Record<string, number>): HTMLElement {
  const rows = Object.entries(byName).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, brief(value, 4)),
  ]);
  return element("dl", {}, ...rows);
}
