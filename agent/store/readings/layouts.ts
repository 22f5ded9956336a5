import type { Frame, PointInfo } from '../../../drivers/frame.ts';
import { decimalScaling, type Scaling } from '../../../drivers/modbus/scaling.ts';
import type { Layout } from './stored-frame.ts';
import type { Tables } from './tables.ts';

/** A layout with what its codecs need: a scaled value is kept as the short raw number that it was made from. */
export interface CodedLayout extends Layout {
  readonly scalings: readonly Scaling[];
}

const UNSCALED: Scaling = { multiplier: 1, addend: 0, divisor: 1 };

export const scaled = (raw: number, { multiplier, addend, divisor }: Scaling): number =>
  (raw * multiplier + addend) / divisor;
export const unscaled = (value: number, { multiplier, addend, divisor }: Scaling): number =>
  (value * divisor - addend) / multiplier;

function describe(points: readonly PointInfo[]): string {
  return JSON.stringify(
    points.map(({ name, unit, scale = 1, offset = 0 }) => ({
      name,
      unit,
      scaling: scale === 1 && offset === 0 ? undefined : decimalScaling(scale, offset),
    })),
  );
}

export class Layouts {
  readonly #tables: Tables;
  #byId = new Map<number, CodedLayout>();
  #byPoints = new WeakMap<readonly PointInfo[], CodedLayout>();

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  all(): CodedLayout[] {
    return this.#tables.rows<[number]>('SELECT id FROM layouts ORDER BY id').map(([id]) => this.get(id));
  }

  get(id: number): CodedLayout {
    const known = this.#byId.get(id);
    if (known) return known;
    const [[device, description]] = this.#tables.rows<[string, string]>(
      'SELECT device, points FROM layouts WHERE id = ?',
      id,
    );
    const points: (PointInfo & { scaling?: Scaling })[] = JSON.parse(description);
    const layout = { id, device, points, scalings: points.map(({ scaling }) => scaling ?? UNSCALED) };
    this.#byId.set(id, layout);
    return layout;
  }

  /** Adds the frame's layout if it is new. */
  of({ device, points }: Frame): CodedLayout {
    const known = this.#byPoints.get(points);
    if (known?.device === device) return known;
    const description = describe(points);
    const id =
      this.#tables.value('SELECT id FROM layouts WHERE device = ? AND points = ?', device, description) ??
      this.#tables.value('INSERT INTO layouts (device, points) VALUES (?, ?) RETURNING id', device, description);
    const layout = this.get(id as number);
    this.#byPoints.set(points, layout);
    return layout;
  }

  /** A transaction that rolls back takes its new layouts with it. */
  forget(): void {
    this.#byId = new Map();
    this.#byPoints = new WeakMap();
  }
}
