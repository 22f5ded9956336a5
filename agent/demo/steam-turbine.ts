import { steamResponder } from '../../drivers/simulator/steam-turbine/instruments.ts';
import { STEAM_FAULTS, STEP, SteamTurbine } from '../../drivers/simulator/steam-turbine/plant.ts';
import { floatPoints, scadaDevice } from './scada-config.ts';
import type { Site } from './site.ts';

const START = Date.UTC(2027, 1, 8, 0);
/** Not a seed that the models were trained on. */
const SEED = 114;
const EFFICIENCY_MODEL = 'steam-efficiency.model';
const RUN_UP_MODEL = 'steam-run-up.model';

const CONTROL_UNITS = {
  load: 'MW',
  efficiency: '%',
  inletPressure: 'bar',
  inletTemperature: '°C',
  exhaustPressure: 'bar',
  exhaustTemperature: '°C',
};

export const steamTurbine: Site = {
  title: 'a 300 MW steam turbine that follows the load of its grid',
  start: START,
  speed: 6000,
  beat: STEP,
  models: [EFFICIENCY_MODEL, RUN_UP_MODEL],
  faults: STEAM_FAULTS,
  fragile: { name: 'The bearing monitor', unitId: 2 },

  config: (port) => `
buses:
  scada: { type: modbus-tcp, host: 127.0.0.1, port: ${port} }
devices:
  turbine:${scadaDevice(1)}${floatPoints(CONTROL_UNITS)}
      running: { table: input, address: 12, bit: 0 }
      tripped: { table: input, address: 12, bit: 1 }
  bearing:${scadaDevice(2)}${floatPoints({ vibration: 'µm', temperature: '°C', oilTemperature: '°C' })}
monitors:
  efficiency:
    model: ${EFFICIENCY_MODEL}
    inputs: [turbine.load, turbine.inletPressure, turbine.efficiency]
    when: turbine.running
  early-warning:
    model: ${RUN_UP_MODEL}
    inputs: [turbine.load, bearing.vibration, bearing.temperature, bearing.oilTemperature]
    when: turbine.running
    asset: bearing
  high-vibration: { kind: limit, inputs: [bearing.vibration], above: 125, priority: high }
  trip: { kind: state, inputs: [turbine.tripped], is: true, priority: high }
`,

  describe(value) {
    const load = `${value('turbine.load').toFixed(0).padStart(3)} MW`;
    const bearing = `${value('bearing.temperature').toFixed(0)} °C  ${value('bearing.vibration').toFixed(0)} µm`;
    const cylinder = value('turbine.running') ? `efficiency ${value('turbine.efficiency').toFixed(1)} %` : 'tripped';
    return `${load}   ${cylinder.padEnd(17)}   bearing ${bearing}`;
  },

  simulate(now) {
    const turbine = new SteamTurbine(SEED, START);
    return {
      respond: steamResponder(turbine, now),
      faults: turbine.faults,
      breakdowns: [
        {
          monitors: ['efficiency'],
          start() {
            turbine.faults.add('efficiency-loss');
            return 'Seals wear in the high-pressure cylinder. That costs less efficiency than a drop in load does.';
          },
        },
        {
          monitors: ['early-warning', 'high-vibration', 'trip'],
          start() {
            turbine.faults.add('run-up');
            return 'A bearing begins to fail. With the link down, nobody will come.';
          },
        },
      ],
    };
  },
};
