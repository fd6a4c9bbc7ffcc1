/** Fills in the placeholders of the vocabulary, as in `cells.KIND`, with the names that a scene declares. */

import type { Reading } from "./reading";
import type { Scope, Signal } from "./vocabulary";

const PLACEHOLDER = /[A-Z]{2,}/;
/** One pattern gives no more names than this: there is a fate for every two kinds. */
const MOST = 2000;

export interface Name {
  name: string;
  /** The signal or the parameter that it stands for or ends in, if any. */
  signal?: Signal;
}

export function fill(pattern: string, reading: Reading): Name[] {
  const found = PLACEHOLDER.exec(pattern);
  if (!found) return [{ name: pattern }];
  const head = pattern.slice(0, found.index);
  const tails = fill(pattern.slice(found.index + found[0].length), reading);
  const names: Name[] =
    found[0] === "PARAMETER"
      ? signals(reading, (signal) => signal.isParameter)
      : Array.from(reading.declared.get(found[0]) ?? [], (name) => ({ name }));
  return names
    .flatMap(({ name, signal }) => tails.map((tail) => ({ name: head + name + tail.name, signal })))
    .slice(0, MOST);
}

function signals(reading: Reading, isWanted: (signal: Signal) => boolean): Required<Name>[] {
  const filled = (signal: Signal): Required<Name>[] => fill(signal.name, reading).map(({ name }) => ({ name, signal }));
  return reading.vocabulary.signals.filter(isWanted).flatMap(filled);
}

/** All that a formula of this scope can read. */
export function readable(scope: Scope, reading: Reading): Required<Name>[] {
  return signals(reading, (signal) => signal.scopes.includes(scope));
}
