import { isDeepStrictEqual } from 'node:util';

export interface Wanted<Part> {
  readonly name: string;
  /** Everything that the part is built from. It is kept for as long as this stays equal. */
  readonly settings: unknown;
  start(): Part;
}

/** Running parts by name, of which a reload replaces only those whose settings differ. */
export class Roster<Part> {
  #entries = new Map<string, { readonly settings: unknown; readonly part: Part }>();

  /** In the order in which they were wanted. */
  get parts(): Part[] {
    return [...this.#entries.values()].map(({ part }) => part);
  }

  /** The parts that `update` would retire. */
  outdated(wanted: readonly Wanted<Part>[]): Part[] {
    const settings = new Map(wanted.map((each) => [each.name, each.settings]));
    return [...this.#entries]
      .filter(([name, entry]) => !settings.has(name) || !isDeepStrictEqual(entry.settings, settings.get(name)))
      .map(([, { part }]) => part);
  }

  /** Retires before it starts, so that a successor finds what its predecessor has saved. */
  update(wanted: readonly Wanted<Part>[], retire: (part: Part) => void = () => {}): void {
    const outdated = new Set(this.outdated(wanted));
    for (const part of outdated) retire(part);
    this.#entries = new Map(
      wanted.map(({ name, settings, start }) => {
        const entry = this.#entries.get(name);
        return [name, entry && !outdated.has(entry.part) ? entry : { settings, part: start() }];
      }),
    );
  }
}
