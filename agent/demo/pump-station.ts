import { DEMO_STATION } from '../../drivers/simulator/pump-station/design.ts';
import { STATION_FAULTS } from '../../drivers/simulator/pump-station/faults.ts';
import { stationResponder } from '../../drivers/simulator/pump-station/instruments.ts';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { MINUTE } from '../../foundation/duration.ts';
import type { Site } from './site.ts';

const START = Date.UTC(2027, 0, 4, 6);
/** Not the seed that the model was trained on. */
const SEED = 14;
const MODEL = 'pump-station-level.model';
const GAUGE_WIDTH = 20;
/** The level that fills the gauge, in m. */
const GAUGE_TOP = 3;

const drive = (unitId: number): string => `
    bus: plc
    unitId: ${unitId}
    every: 15s
    timeout: 30s
    silentAfter: 30m
    points:
      current: { table: holding, address: 0, type: float32, order: CDAB, unit: A }
      running: { table: holding, address: 2, bit: 0 }
      tripped: { table: holding, address: 2, bit: 1 }`;

export const pumpStation: Site = {
  title: 'a pump station with a wet well, two pumps and a radar level meter',
  start: START,
  speed: 600,
  beat: MINUTE,
  models: [MODEL],
  faults: STATION_FAULTS,
  fragile: { name: 'The drive of pump 2', unitId: 2 },

  config: (port) => `
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${port} }
devices:
  pump1:${drive(1)}
  pump2:${drive(2)}
  radar:
    bus: plc
    unitId: 3
    every: 15s
    timeout: 30s
    silentAfter: 30m
    points:
      level: { table: input, address: 0, type: float32, unit: m }
      float: { table: input, address: 2, bit: 0 }
monitors:
  # The vote outlasts the sound cycle of pump 2 between two of a blocked pump 1, so that one fault is one alarm.
  level-shape: { model: ${MODEL}, inputs: [radar.level], vote: 30m, tau: 0.05 }
  well:
    kind: wet-well
    level: radar.level
    pumps: [pump1.running, pump2.running]
    area: ${DEMO_STATION.area}
    overflow: ${DEMO_STATION.overflowLevel}
    float: { point: radar.float, at: ${DEMO_STATION.floatLevel} }
  high-level: { kind: limit, inputs: [radar.level], above: 3, for: 2m, priority: high }
  pump1-trip: { kind: state, inputs: [pump1.tripped], is: true, priority: high }
  pump2-trip: { kind: state, inputs: [pump2.tripped], is: true, priority: high }
`,

  describe(value) {
    const level = value('radar.level');
    const filled = Math.min(GAUGE_WIDTH, Math.round((GAUGE_WIDTH * level) / GAUGE_TOP));
    const pump = (name: string): string =>
      `${name} ${value(`${name}.running`) ? `${value(`${name}.current`).toFixed(1)} A` : 'off'}`.padEnd(13);
    const gauge = '█'.repeat(filled).padEnd(GAUGE_WIDTH, '·');
    return `level ${gauge} ${level.toFixed(2)} m   ${pump('pump1')} ${pump('pump2')}`.trimEnd();
  },

  simulate(now) {
    const station = new PumpStation(SEED, START);
    return {
      respond: stationResponder(station, now),
      faults: station.faults,
      breakdowns: [
        {
          monitors: ['level-shape'],
          start() {
            station.faults.add('pump1-blocked');
            return 'Rags block pump 1. It will still run, so nothing trips.';
          },
        },
      ],
    };
  },
};
