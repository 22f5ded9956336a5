import { bridgeResponder } from '../../drivers/simulator/bridge/instruments.ts';
import { Bridge, GAUGES } from '../../drivers/simulator/bridge/plant.ts';
import { MINUTE } from '../../foundation/duration.ts';
import { PLANTS } from '../simulation/plants.ts';
import type { Site } from './site.ts';

const START = Date.UTC(2027, 3, 12, 5);
/** Not the seed that the model was trained on. */
const SEED = 14;
const MODEL = 'bridge-strain.model';

const device = (unitId: number): string => `
    bus: cabinet
    unitId: ${unitId}
    every: 10m
    timeout: 1m
    silentAfter: 5h
    points:`;

const gaugePoints = GAUGES.map(
  ({ name }, gauge) => `\n      ${name}: { table: input, address: ${2 * gauge}, type: float32, unit: µε }`,
).join('');

export const bridge: Site = {
  title: 'a road bridge with five strain gauges and a thermometer',
  start: START,
  speed: 3600,
  beat: 10 * MINUTE,
  models: [MODEL],
  faults: PLANTS.bridge.faults,
  fragile: { name: 'The thermometer', unitId: 2 },

  config: (port) => `
buses:
  cabinet: { type: modbus-tcp, host: 127.0.0.1, port: ${port} }
devices:
  strain:${device(1)}${gaugePoints}
  deck:${device(2)}
      temperature: { table: input, address: 0, type: float32, unit: °C }
monitors:
  girder: { model: ${MODEL}, inputs: [${GAUGES.map(({ name }) => `strain.${name}`).join(', ')}] }
  overstrain: { kind: limit, inputs: [strain.span2], above: 600, priority: high }
`,

  describe(value) {
    const strains = GAUGES.map(({ name }) => `${name} ${value(`strain.${name}`).toFixed(0)}`);
    return `${value('deck.temperature').toFixed(1).padStart(4)} °C   ${strains.join('  ')} µε`;
  },

  simulate(now) {
    const plant = new Bridge(SEED, START);
    return {
      respond: bridgeResponder(plant, now),
      faults: plant.faults,
      breakdowns: [
        {
          monitors: ['girder'],
          start() {
            plant.faults.add('stiffness-loss');
            return 'A crack opens in span 2. It will add less strain than a warm afternoon does.';
          },
        },
      ],
    };
  },
};
