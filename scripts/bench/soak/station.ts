import { EXCEPTION_FLAG } from '../../../drivers/modbus/request.ts';
import { responderOf } from '../../../drivers/simulator/modbus/responder.ts';
import { ModbusServer } from '../../../drivers/simulator/modbus/server.ts';
import { unitOf } from '../../../drivers/simulator/modbus/unit.ts';
import { DEMO_STATION } from '../../../drivers/simulator/pump-station/design.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { DAY } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { POLL_EVERY, START } from './true-time.ts';

export const MAX_SIZE = 20e6;
export const MODEL = 'pump-station-level.model';
const NO_REPLY_FROM_UNIT = 11;
const SHAKES = Array.from({ length: 10 }, (_, index) => `shake${index}`);
/** Units 1 and 2. Every point is a float32, and `tick` counts the polls since the start, so a frame tells its true time. */
export const DEVICES: Readonly<Record<string, readonly string[]>> = {
  plc: ['tick', 'run1', 'run2', 'trip1', 'current1', 'current2', 'temperature', ...SHAKES],
  radar: ['tick', 'level', 'float'],
};

/** A pump station behind a Modbus TCP gateway, which remembers all that it served. */
export class Station {
  readonly plant: PumpStation;
  readonly bus: ModbusServer;
  isRadarDead = false;
  /** What a failing bearing adds to the first vibration, in mm/s. */
  roughness = 0;
  /** By point, then by tick. */
  readonly served: Readonly<Record<string, Float32Array>>;

  constructor(seed: number, days: number, now: () => number) {
    const plant = new PumpStation(seed, START);
    const random = seededRandom(seed);
    const ticks = ((days + 1) * DAY) / POLL_EVERY;
    const served = Object.fromEntries(
      Object.values(DEVICES).flatMap((all) => all.map((point) => [point, new Float32Array(ticks)])),
    );
    let tick = -1;
    const measure = (): void => {
      plant.advanceTo(START + tick * POLL_EVERY);
      const [one, two] = plant.pumps;
      served.tick[tick] = tick;
      served.run1[tick] = Number(one.running);
      served.run2[tick] = Number(two.running);
      served.trip1[tick] = Number(one.tripped);
      served.current1[tick] = one.current;
      served.current2[tick] = two.current;
      served.temperature[tick] = 30 + 3 * Math.sin((2 * Math.PI * tick * POLL_EVERY) / DAY) + 0.2 * random.normal();
      for (const shake of SHAKES) served[shake][tick] = 2 + 0.1 * random.normal();
      served.shake0[tick] += this.roughness;
      served.level[tick] = plant.radarLevel;
      served.float[tick] = Number(plant.floatHigh);
    };
    const units = Object.values(DEVICES).map((points) =>
      unitOf(
        points.map((point, index) => ({
          table: 'input',
          address: 2 * index,
          type: 'float32',
          value: () => served[point][tick],
        })),
      ),
    );
    const answer = responderOf(new Map(units.map((unit, index) => [index + 1, unit])));
    this.bus = new ModbusServer({
      link: 'modbus-tcp',
      seed,
      respond: (unitId, request) => {
        const before = tick;
        tick = Math.floor((now() - START) / POLL_EVERY);
        if (tick !== before) measure();
        return this.isRadarDead && unitId === 2
          ? Buffer.of(request[0] | EXCEPTION_FLAG, NO_REPLY_FROM_UNIT)
          : answer(unitId, request);
      },
    });
    this.plant = plant;
    this.served = served;
  }
}

export interface Ports {
  readonly bus: number;
  readonly broker: number;
  readonly webhook: number;
}

/** Each edition differs from the last in a monitor's name, a derived point, a device and an uplink. */
export function configOf(ports: Ports, edition: number, learnDays: number): object {
  const isOdd = edition % 2 === 1;
  const devices = Object.entries(DEVICES).map(([name, points], unit) => [
    name,
    {
      bus: 'link',
      unitId: unit + 1,
      every: `${POLL_EVERY}ms`,
      timeout: name === 'radar' && isOdd ? '1100ms' : '1s',
      silentAfter: '1h',
      points: Object.fromEntries(
        points.map((point, index) => [
          point,
          { table: 'input', address: 2 * index, type: 'float32', unit: point === 'level' ? 'm' : undefined },
        ]),
      ),
    },
  ]);
  const learning = { kind: 'auto', learn: `${learnDays}d`, retrain: `${2 * learnDays}d` };
  return {
    gateway: { id: 'soak', maxSize: `${MAX_SIZE / 1e6}MB` },
    web: { listen: '127.0.0.1:0' },
    buses: { link: { type: 'modbus-tcp', host: '127.0.0.1', port: ports.bus } },
    devices: Object.fromEntries(devices),
    derived: {
      current: 'plc.current1 + plc.current2',
      'ticks-1h': 'increase(plc.tick, 1h)',
      ...(isOdd && { freeboard: `${DEMO_STATION.overflowLevel} - radar.level` }),
    },
    monitors: {
      'high-level': { kind: 'limit', inputs: ['radar.level'], above: 3, for: '2m', priority: 'high' },
      trip: { kind: 'state', inputs: ['plc.trip1'], is: true, priority: 'high' },
      'both-pumps': { kind: 'limit', inputs: ['derived.current'], above: 20, priority: 'low' },
      'level-shape': { model: MODEL, inputs: ['radar.level'], vote: '30m', tau: 0.05 },
      bearing: { ...learning, inputs: ['plc.shake0', 'plc.shake1', 'plc.temperature'] },
      well: {
        kind: 'wet-well',
        level: 'radar.level',
        pumps: ['plc.run1', 'plc.run2'],
        area: DEMO_STATION.area,
        overflow: DEMO_STATION.overflowLevel,
        float: { point: 'radar.float', at: DEMO_STATION.floatLevel },
      },
      [`trial${edition}`]: { ...learning, inputs: ['plc.shake2'], learn: '2d', retrain: false, shadow: true },
    },
    uplinks: {
      broker: {
        type: 'mqtt',
        url: `mqtt://127.0.0.1:${ports.broker}`,
        telemetry: 'raw',
        batch: isOdd ? '1s' : '500ms',
      },
      hook: { type: 'webhook', url: `http://127.0.0.1:${ports.webhook}/` },
    },
  };
}
