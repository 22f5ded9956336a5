import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/config.ts';
import type { Status } from '../status/status.ts';
import type { Journal } from '../store/journal.ts';
import type { LastingReadings } from '../store/lasting-readings.ts';
import type { UplinkConfig } from '../uplinks/section.ts';
import { startUplink } from '../uplinks/start.ts';
import type { Uplink, UplinkParts } from '../uplinks/uplink.ts';

type Names = Pick<UplinkParts, 'points' | 'monitors'>;

export interface Queues {
  readonly journal: Journal;
  readonly readings: Pick<LastingReadings, 'queue' | 'release'>;
}

/** Sparkplug declares every point and monitor when its session begins, so other ones need a new session. */
const settingsOf = (uplink: UplinkConfig, names: Names): unknown => [uplink, uplink.type === 'sparkplug' && names];

/** The uplinks of the present config, each with its cursors. */
export class RunningUplinks {
  readonly #queues: Queues;
  readonly #parts: Omit<UplinkParts, keyof Names | 'events' | 'readings'>;
  readonly #running = new Map<string, { readonly settings: unknown; readonly link: Uplink }>();
  #order: readonly string[] = [];

  constructor(queues: Queues, parts: Omit<UplinkParts, keyof Names | 'events' | 'readings'>) {
    this.#queues = queues;
    this.#parts = parts;
  }

  /** Unchanged uplinks keep their connections, and changed ones their places in the queues. */
  async follow({ uplinks, catalog, monitors, wells }: Config): Promise<void> {
    const { journal, readings } = this.#queues;
    const names = { points: catalog.list(), monitors: [...monitors, ...wells].map(({ name }) => name) };
    const wanted = new Map(uplinks.map((uplink) => [uplink.name, settingsOf(uplink, names)]));
    const outdated = [...this.#running].filter(
      ([name, { settings }]) => !isDeepStrictEqual(settings, wanted.get(name)),
    );
    // A successor may use the same client id, even under another name.
    await Promise.all(outdated.map(([, { link }]) => link.stop()));
    for (const [name] of outdated) this.#running.delete(name);

    this.#order = [...wanted.keys()];
    const sendingReadings = new Set<string>();
    const start = async (uplink: UplinkConfig): Promise<void> => {
      const { name } = uplink;
      const link = await startUplink(uplink, {
        ...this.#parts,
        ...names,
        events: journal.queue(name),
        readings() {
          sendingReadings.add(name);
          return readings.queue(name);
        },
      });
      this.#running.set(name, { settings: wanted.get(name), link });
    };
    await Promise.all(uplinks.filter(({ name }) => !this.#running.has(name)).map(start));
    for (const [name] of outdated) {
      if (!wanted.has(name)) journal.release(name);
      if (!sendingReadings.has(name)) readings.release(name);
    }
  }

  health(): Status['uplinks'] {
    return this.#order.map((name) => ({
      name,
      ...(this.#running.get(name)?.link.health() ?? { connected: false }),
      backlog: this.#queues.journal.backlog(name),
    }));
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#running.values()].map(({ link }) => link.stop()));
  }
}
