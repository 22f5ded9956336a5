import { holdsBits } from '../../drivers/modbus/request.ts';
import type { Unit } from '../../drivers/modbus/server/answer.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { PRIORITIES, type Priority, type StandingAlarm } from '../alarms/event.ts';
import type { MonitorHealth } from '../monitors/monitors.ts';
import type { PointStatus } from '../status/status.ts';
import { encodeServed } from './encoding.ts';
import type { ModbusServerConfig, Pin } from './section.ts';

export interface ServedParts {
  /** By monitor. */
  readonly standing: () => ReadonlyMap<string, StandingAlarm>;
  readonly monitors: () => readonly MonitorHealth[];
  readonly latest: () => readonly PointStatus[];
  /** Rises while polling lives. */
  readonly polls: () => number;
}

/** Scores and points are gathered at most this often, however fast clients ask. */
const VIEW_LIFE: Milliseconds = 100;
const HEARTBEAT_WRAP = 65_536;

/** Call the result once for each request: the words of one value then come from one reading. */
export function registerMap(config: ModbusServerConfig, parts: ServedParts): () => Unit {
  const bits = byAddress(config.bits);
  const registers = byAddress(config.registers);
  let scores: Map<string, number | undefined> | undefined;
  let points: Map<string, number | null> | undefined;
  let viewedAt = 0;

  function currentValue({ kind, subject }: Pin): number {
    switch (kind) {
      case 'alarm':
        return Number(parts.standing().has(subject));
      case 'silent':
        return Number(parts.standing().has(`silent:${subject}`));
      case 'priority': {
        const least = PRIORITIES.indexOf(subject as Priority);
        return Number([...parts.standing().values()].some(({ priority }) => PRIORITIES.indexOf(priority) >= least));
      }
      case 'heartbeat':
        return parts.polls() % HEARTBEAT_WRAP;
      case 'score':
        scores ??= new Map(parts.monitors().map(({ name, score }) => [name, score]));
        return scores.get(subject) ?? Number.NaN;
      case 'point':
        points ??= new Map(parts.latest().map(({ point, value }) => [point, value]));
        return points.get(subject) ?? Number.NaN;
    }
  }

  const unit: Unit = {
    read(table, address) {
      const pin = (holdsBits(table) ? bits : registers).get(address);
      if (!pin?.type) return pin && currentValue(pin);
      const bytes = encodeServed(currentValue(pin) * pin.multiply, pin.type, pin.width > 1 ? config.order : 'ABCD');
      const at = 2 * (address - pin.address);
      return (bytes[at] << 8) | bytes[at + 1];
    },
  };
  return () => {
    if (performance.now() - viewedAt > VIEW_LIFE) {
      viewedAt = performance.now();
      scores = undefined;
      points = undefined;
    }
    return unit;
  };
}

function byAddress(pins: readonly Pin[]): Map<number, Pin> {
  return new Map(pins.flatMap((pin) => Array.from({ length: pin.width }, (_, word) => [pin.address + word, pin])));
}
