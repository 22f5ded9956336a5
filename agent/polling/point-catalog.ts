import type { Frame, PointInfo } from '../../drivers/frame.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';

/** One series of frames with the same points: a polled device, or some of a virtual device's points. */
export interface Feed {
  readonly name: string;
  /** Where a device has several feeds, this tells them apart. */
  readonly feed?: string;
  /** The devices that a derived feed is computed from, directly or not. */
  readonly origins?: readonly string[];
  readonly every: Milliseconds;
  readonly points: readonly PointInfo[];
}

/** A point, and where its value stands: in which feed's frames, and at which index. `name` is `device.name`. */
export interface PointAddress extends PointInfo {
  readonly device: string;
  readonly feed: string;
  readonly origins?: readonly string[];
  readonly index: number;
  readonly every: Milliseconds;
}

export const feedOf = (frame: Frame): string => frame.feed ?? frame.device;

/** Every point of a site, polled or computed. */
export class PointCatalog {
  /** Includes points whose definitions have mistakes, so that using them is not reported as another. */
  readonly names = new Set<string>();
  readonly #addresses = new Map<string, PointAddress>();

  declare(names: Iterable<string>): void {
    for (const name of names) this.names.add(name);
  }

  add({ name: device, feed = device, origins, every, points }: Feed): void {
    for (const [index, { name, unit, states, wrapsAt }] of points.entries()) {
      const point = `${device}.${name}`;
      this.names.add(point);
      this.#addresses.set(point, { name: point, unit, states, wrapsAt, device, feed, origins, index, every });
    }
  }

  list(): PointAddress[] {
    return [...this.#addresses.values()];
  }

  find(point: string): PointAddress | undefined {
    return this.#addresses.get(point);
  }

  /** For a point that the config has already checked. */
  get(point: string): PointAddress {
    return this.#addresses.get(point) as PointAddress;
  }

  /** The value of a named state. An InputError's message follows the name of whatever uses it. */
  stateValue(point: string, state: string): number {
    const address = this.find(point);
    if (!address) return Number.NaN;
    const states = Object.entries(address.states ?? {});
    const matches = states.filter(([, name]) => name.toLowerCase() === state.trim().toLowerCase());
    if (matches.length === 1) return Number(matches[0][0]);
    if (matches.length > 1)
      throw new InputError(`uses the state "${state}", which ${point} has twice. Give its number.`);
    const advice = suggest(
      state,
      states.map(([, name]) => name),
    );
    throw new InputError(`uses the state "${state}", which ${point} does not have under "states". ${advice}`);
  }
}
