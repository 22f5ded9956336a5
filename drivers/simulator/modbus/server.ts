import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Message, ServerFraming } from '../../modbus/server/framing.ts';
import { systemTimers, type Timers } from '../timers.ts';
import { Wire, type WireSettings } from '../wire.ts';
import { type Fault, FaultDice } from './faults.ts';
import { type Burst, faultyAnswer, faultyBursts } from './faulty-reply.ts';
import { SERVER_FRAMINGS } from './framings.ts';
import type { Link } from './links.ts';
import type { Responder } from './responder.ts';

export interface ServerOptions {
  readonly link: Link;
  readonly respond: Responder;
  readonly faults?: readonly Fault[];
  readonly seed?: number;
  /** Without a wire, bytes take no time. */
  readonly wire?: WireSettings;
  /** From the end of a request to the start of its reply. By default the wire's silence, or none. */
  readonly replyDelay?: Milliseconds;
  readonly timers?: Timers;
}

/** The transport's end of one connection. */
export interface Peer {
  send(bytes: Buffer): void;
  /** Breaks the connection. A tty should stay away for `absence`. */
  hangUp(absence: Milliseconds): void;
}

/** The server's end of one connection. */
export interface Conversation {
  /** With no wire and no delay, the reply is sent from within this call. */
  receive(bytes: Uint8Array): void;
  /** Nothing more is sent. */
  end(): void;
}

interface Line {
  readonly peer: Peer;
  readonly send: (bytes: Buffer) => void;
  isOpen: boolean;
  silentUntil: Milliseconds;
}

// An overrun instrument loses requests, and so memory stays bounded under a client that never waits.
const MOST_WAITING = 1024;
const LONGEST_BACKLOG: Milliseconds = 10 * SECOND;

/** Simulated units on one bus: bytes in, timed bytes out. It knows no transport. */
export class ModbusServer {
  readonly dice: FaultDice;
  readonly wire: Wire | undefined;
  readonly timers: Timers;
  /** Sound requests heard so far. */
  requests = 0;
  readonly #options: ServerOptions;
  readonly #framing: ServerFraming;
  readonly #deadUntil = new Map<number, Milliseconds>();
  /** When each unit's latest reply starts. */
  readonly #busyUntil = new Map<number, Milliseconds>();
  #waiting = 0;

  constructor(options: ServerOptions) {
    const { link, faults = [], seed = 1, wire, timers = systemTimers } = options;
    this.#options = options;
    this.#framing = SERVER_FRAMINGS[link];
    this.timers = timers;
    this.dice = new FaultDice(faults, seed);
    this.wire = wire && new Wire(wire, link === 'modbus-rtu' || link === 'modbus-rtu-over-tcp', timers);
  }

  accept(peer: Peer): Conversation {
    const send = (bytes: Buffer): void => void (line.isOpen && peer.send(bytes));
    const line: Line = { peer, send, isOpen: true, silentUntil: 0 };
    let unread: Buffer = Buffer.alloc(0);
    return {
      receive: (bytes) => {
        if (!line.isOpen || (this.wire?.backlog ?? 0) > LONGEST_BACKLOG) return;
        const heardAt = this.wire?.hear(bytes.length) ?? this.timers.now();
        const { requests, rest, isLost } = this.#framing.read(Buffer.concat([unread, bytes]));
        unread = rest;
        for (const request of requests) if (line.isOpen) this.#serve(request, heardAt, line);
        if (isLost) hangUp(line, 0);
      },
      end() {
        line.isOpen = false;
      },
    };
  }

  #serve(request: Message, heardAt: Milliseconds, line: Line): void {
    const { dice } = this;
    const { unitId } = request;
    this.requests++;
    this.wire?.endFrame();
    if (this.#waiting >= MOST_WAITING) return;

    const absence = dice.roll('dropped-connection', unitId) ?? dice.roll('vanishing-tty', unitId);
    if (absence !== undefined) {
      hangUp(line, absence);
      return;
    }
    if (heardAt >= line.silentUntil) line.silentUntil = heardAt + (dice.roll('silent-peer', unitId) ?? 0);
    if (heardAt < line.silentUntil) return;
    // The adapter hears itself, so an echo takes no time on the wire and needs no unit.
    if (dice.strikes('echo', unitId)) this.#at(heardAt, () => line.send(this.#framing.frame(request)));
    if (this.#isDead(unitId, heardAt)) return;

    const pdu = faultyAnswer(request, this.#options.respond, dice);
    if (!pdu || dice.strikes('dropped-reply', unitId)) return;
    this.#send(faultyBursts({ ...request, pdu }, this.#framing, dice), this.#replyTime(unitId, heardAt), line);
  }

  #isDead(unitId: number, time: Milliseconds): boolean {
    if (time < (this.#deadUntil.get(unitId) ?? 0)) return true;
    const span = this.dice.roll('dead-unit', unitId);
    if (span !== undefined) this.#deadUntil.set(unitId, time + span);
    return span !== undefined;
  }

  #replyTime(unitId: number, heardAt: Milliseconds): Milliseconds {
    const delay = this.#options.replyDelay ?? this.wire?.silence ?? 0;
    const due = heardAt + delay + (this.dice.roll('late-reply', unitId) ?? 0);
    if (this.#options.link === 'modbus-tcp') return due;
    // A serial unit answers in order: its late reply comes first, which is what misleads a client.
    const busyUntil = this.#busyUntil.get(unitId) ?? 0;
    const start = busyUntil > heardAt ? Math.max(due, busyUntil + Math.max(1, delay)) : due;
    this.#busyUntil.set(unitId, start);
    return start;
  }

  #send([burst, ...later]: Burst[], from: Milliseconds, line: Line): void {
    const start = from + burst.pause;
    this.#at(start, () => {
      if (!line.isOpen) return;
      if (this.wire) this.wire.carry(burst.bytes, start, line.send);
      else line.send(burst.bytes);
      const end = start + burst.bytes.length * (this.wire?.characterTime ?? 0);
      if (later.length > 0) this.#send(later, end, line);
    });
  }

  #at(time: Milliseconds, action: () => void): void {
    if (time <= this.timers.now()) {
      action();
      return;
    }
    this.#waiting++;
    this.timers.at(time, () => {
      this.#waiting--;
      action();
    });
  }
}

function hangUp(line: Line, absence: Milliseconds): void {
  line.isOpen = false;
  line.peer.hangUp(absence);
}
