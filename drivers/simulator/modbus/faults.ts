import { type Random, seededRandom } from '../../../foundation/random.ts';
import { LINKS, type Link } from './links.ts';

export interface FaultKind {
  readonly effect: string;
  /** The share of requests that it strikes, unless another is given. */
  readonly rate: number;
  /** What its amount measures, and the default. */
  readonly amount?: readonly ['ms' | 'address' | 'count', number];
  readonly links: readonly Link[];
}

/** Modbus TCP has no checksum: it relies on TCP to deliver bytes unchanged. */
const CHECKSUMMED: readonly Link[] = ['modbus-rtu', 'modbus-ascii', 'modbus-rtu-over-tcp'];
const SOCKETS: readonly Link[] = ['modbus-tcp', 'modbus-rtu-over-tcp'];
const TTYS: readonly Link[] = ['modbus-rtu', 'modbus-ascii'];

const KINDS = {
  'late-reply': { effect: 'The reply comes this much later', rate: 0.1, amount: ['ms', 1500], links: LINKS },
  echo: { effect: 'The request comes back before its reply', rate: 1, links: CHECKSUMMED },
  noise: { effect: 'Random bytes come before or after the reply', rate: 0.1, links: CHECKSUMMED },
  'corrupt-bytes': { effect: 'One byte of the reply changes', rate: 0.1, links: CHECKSUMMED },
  'split-frames': { effect: 'The reply pauses this long, part way', rate: 0.1, amount: ['ms', 16], links: LINKS },
  'merged-frames': { effect: "The reply runs together with another unit's", rate: 0.1, links: LINKS },
  'duplicated-reply': { effect: 'The reply comes again after this long', rate: 0.1, amount: ['ms', 0], links: LINKS },
  'truncated-reply': { effect: 'The end of the reply is lost', rate: 0.1, links: LINKS },
  'wrong-unit': { effect: 'Another unit answers, with other values', rate: 0.1, links: LINKS },
  'stray-bytes': { effect: 'Random bytes come before the reply', rate: 0.1, links: SOCKETS },
  'dropped-reply': { effect: 'No reply comes', rate: 0.1, links: LINKS },
  'silent-peer': {
    effect: 'The connection stays open and says nothing for this long',
    rate: 0.01,
    amount: ['ms', 10_000],
    links: LINKS,
  },
  'dead-unit': { effect: 'The unit says nothing for this long', rate: 1, amount: ['ms', 30_000], links: LINKS },
  'dropped-connection': { effect: 'The connection is closed', rate: 0.1, links: SOCKETS },
  'vanishing-tty': { effect: 'The tty is gone for this long', rate: 0.01, amount: ['ms', 3000], links: TTYS },
  'refused-address': {
    effect: 'A read that covers this address gets exception 2',
    rate: 1,
    amount: ['address', 2],
    links: LINKS,
  },
  'read-limit': { effect: 'A read of more than this gets exception 3', rate: 1, amount: ['count', 2], links: LINKS },
  sentinel: { effect: 'Every register reads 0xFFFF, which is NaN as a float', rate: 0.1, links: LINKS },
} as const satisfies Record<string, FaultKind>;

export type FaultName = keyof typeof KINDS;
export const BUS_FAULTS: Readonly<Record<FaultName, FaultKind>> = KINDS;

export interface Fault {
  readonly name: FaultName;
  /** The chance, from 0 to 1, that it strikes a request. */
  readonly rate?: number;
  /** By default it strikes every unit. */
  readonly unitId?: number;
  /** A time, an address or a count: see `BUS_FAULTS`. */
  readonly amount?: number;
}

/** Decides which faults strike. The same seed and the same requests give the same faults. */
export class FaultDice {
  /** Replace at any time. */
  faults: readonly Fault[];
  /** How often each has struck. */
  readonly counts: Partial<Record<FaultName, number>> = {};
  readonly random: Random;

  constructor(faults: readonly Fault[], seed: number) {
    this.faults = faults;
    this.random = seededRandom(seed);
  }

  /** The amount of the fault if it strikes now (0 where it has none), or else undefined. */
  roll(name: FaultName, unitId: number, applies?: (amount: number) => boolean): number | undefined {
    for (const fault of this.faults) {
      if (fault.name !== name || (fault.unitId ?? unitId) !== unitId) continue;
      const amount = fault.amount ?? BUS_FAULTS[name].amount?.[1] ?? 0;
      if (applies?.(amount) === false || this.random.uniform() >= (fault.rate ?? BUS_FAULTS[name].rate)) continue;
      this.counts[name] = (this.counts[name] ?? 0) + 1;
      return amount;
    }
    return undefined;
  }

  strikes(name: FaultName, unitId: number, applies?: (amount: number) => boolean): boolean {
    return this.roll(name, unitId, applies) !== undefined;
  }
}
