import { type LoopbackServer, listenOnLoopback } from '../../../drivers/simulator/loopback.ts';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { ModbusServer } from '../../../drivers/simulator/modbus/server.ts';
import type { Milliseconds } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';

const POLL_EVERY: Milliseconds = 50;
/** Replies come late at random. A prompt one would only ever find the agent free, since it has just asked. */
const LONGEST_REPLY: Milliseconds = 45;
/** They take turns, so that each rests for longer than an alarm that chatters. */
const POINTS = Array.from({ length: 10 }, (_, address) => `p${address}`);
const LIMIT = 100;

export interface Crossings {
  readonly server: LoopbackServer;
  /** By `performance.now()`, for each crossing's number. That is its excess over the limit, and so its alarm's score. */
  readonly sentAt: ReadonlyMap<number, Milliseconds>;
  readonly bus: object;
  readonly device: object;
  readonly monitors: object;
}

/** An instrument, `probe` on the bus `probe`, with one point newly above its limit in every reply. */
export async function serveCrossings(): Promise<Crossings> {
  const random = seededRandom(1);
  const sentAt = new Map<number, Milliseconds>();
  let number = 1;
  const read = (_table: string, address: number): number => (address === number % POINTS.length ? LIMIT + number : 0);
  const modbus = new ModbusServer({ link: 'modbus-tcp', respond: responderOf(new Map([[1, { read }]])) });
  const server = await listenOnLoopback((socket) => {
    const conversation = modbus.accept({
      send(bytes) {
        const crossing = number++;
        setTimeout(() => {
          sentAt.set(crossing, performance.now());
          socket.write(bytes);
        }, LONGEST_REPLY * random.uniform());
      },
      hangUp: () => void socket.destroy(),
    });
    socket.on('data', conversation.receive).on('close', conversation.end);
  });
  const byPoint = (settings: (point: string, address: number) => object): object =>
    Object.fromEntries(POINTS.map((point, address) => [point, settings(point, address)]));
  return {
    server,
    sentAt,
    bus: { type: 'modbus-tcp', host: '127.0.0.1', port: server.port },
    device: {
      bus: 'probe',
      unitId: 1,
      every: `${POLL_EVERY}ms`,
      points: byPoint((_, address) => ({ table: 'holding', address })),
    },
    monitors: byPoint((point) => ({ kind: 'limit', inputs: [`probe.${point}`], above: LIMIT })),
  };
}
