import type { Milliseconds } from '../../foundation/duration.ts';

/** Levels are in metres, volumes in cubic metres and flows in cubic metres a second throughout this folder. */
export interface Station {
  /** `[level, area]`, rising. The area is linear between rows, and constant beyond them. */
  readonly areas: readonly (readonly [number, number])[];
  readonly overflow: number;
  readonly floatAt?: number;
  readonly pumps: readonly string[];
  readonly isVariableSpeed: boolean;
  readonly areTwins: boolean;
  /** The share of its baseline that a pump may lose. */
  readonly capacityLoss: number;
  readonly mostStarts: number;
  readonly warning: Milliseconds;
  /** The poll interval of the slowest input. */
  readonly every: Milliseconds;
  /** The level point's own unit, for messages. */
  readonly unit: { readonly name: string; readonly metres: number };
}

/** Where a well's verdicts go. A condition is `overflow`, `capacity:pump1` and so on. */
export interface Verdicts {
  stands(condition: string): boolean;
  raise(condition: string, message: string): void;
  clear(condition: string, message: string): void;
  /** `time` is when it happened, which may be a little before it was certain. */
  record(type: 'spill.started' | 'spill.ended', time: number, message: string): void;
  isInMaintenance(): boolean;
}

export const LITRES = 1000;

export function volumeAt({ areas }: Station, level: number): number {
  let [floor, area] = areas[0];
  let volume = area * Math.min(level, floor);
  for (let row = 1; row < areas.length && level > floor; row++) {
    const [top, topArea] = areas[row];
    const depth = Math.min(level, top) - floor;
    volume += depth * (area + (0.5 * (topArea - area) * depth) / (top - floor));
    floor = top;
    area = topArea;
  }
  return volume + area * Math.max(0, level - floor);
}

export function conditionsOf({ pumps }: Pick<Station, 'pumps'>): string[] {
  const ofPumps = ['capacity', 'twin', 'draw-down', 'short-cycling', 'backflow'];
  return ['overflow', 'spill', 'float', 'level', ...ofPumps.flatMap((kind) => pumps.map((pump) => `${kind}:${pump}`))];
}

/** In the order of `Well.read`. */
export function pointsOf(pumps: readonly string[]): { name: string; unit?: string }[] {
  return [
    { name: 'inflow', unit: 'L/s' },
    { name: 'time-to-overflow', unit: 'min' },
    { name: 'spilling' },
    { name: 'storm' },
    ...pumps.flatMap((pump) => [
      { name: `${pump}-flow`, unit: 'L/s' },
      { name: `${pump}-capacity`, unit: '%' },
      { name: `${pump}-starts`, unit: '/h' },
      { name: `${pump}-backflow`, unit: 'L' },
    ]),
  ];
}
