import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { seededRandom } from '../../foundation/random.ts';

export interface SiteSize {
  readonly devices: number;
  readonly points: number;
  readonly every: string;
}

interface SiteConfig {
  readonly gateway: object;
  readonly buses: object;
  readonly devices: object;
  readonly web: false;
}

/** Every unit holds float32 values near 50, whose low word is noise. */
export function serveNoise(): ReturnType<typeof serveModbusTcp> {
  const random = seededRandom(1);
  const unit = { read: (_table: string, address: number) => (address % 2 === 0 ? 0x4248 : random.below(0x10000)) };
  return serveModbusTcp(responderOf(new Map(Array.from({ length: 247 }, (_, index) => [index + 1, unit]))));
}

export function noisySite(port: number, { devices, points, every }: SiteSize): SiteConfig {
  const named = (prefix: string, length: number, settings: (index: number) => object): object =>
    Object.fromEntries(Array.from({ length }, (_, index) => [`${prefix}${index}`, settings(index)]));
  const floats = (): object =>
    named('p', points, (index) => ({ table: 'holding', address: 2 * index, type: 'float32' }));
  return {
    gateway: { id: 'bench' },
    buses: named('bus', devices, () => ({ type: 'modbus-tcp', host: '127.0.0.1', port })),
    devices: named('d', devices, (index) => ({ bus: `bus${index}`, unitId: index + 1, every, points: floats() })),
    web: false,
  };
}
