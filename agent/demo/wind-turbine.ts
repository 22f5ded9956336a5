import { windResponder } from '../../drivers/simulator/wind-turbine/instruments.ts';
import { WIND_FAULTS, WindTurbine } from '../../drivers/simulator/wind-turbine/plant.ts';
import { STEP } from '../../drivers/simulator/wind-turbine/weather.ts';
import { floatPoints, scadaDevice } from './scada-config.ts';
import type { Site } from './site.ts';

const START = Date.UTC(2027, 0, 18, 12);
/** Not a seed that the models were trained on. It gives a windy day below freezing. */
const SEED = 637;
const POWER_MODEL = 'wind-icing.model';
const BLADE_MODEL = 'wind-blades.model';

const CONTROLLER_UNITS = { wind: 'm/s', power: 'kW', temperature: '°C', rotorSpeed: 'rpm', pitch: '°' };

export const windTurbine: Site = {
  title: 'a 2 MW wind turbine in winter, with a sensor in one blade',
  start: START,
  speed: 6000,
  beat: STEP,
  models: [POWER_MODEL, BLADE_MODEL],
  faults: WIND_FAULTS,
  fragile: { name: 'The blade sensor', unitId: 2 },

  config: (port) => `
buses:
  scada: { type: modbus-tcp, host: 127.0.0.1, port: ${port} }
devices:
  turbine:${scadaDevice(1)}${floatPoints(CONTROLLER_UNITS)}
      status: { table: input, address: 10 }
      running: { table: input, address: 11, bit: 0 }
      curtailed: { table: input, address: 11, bit: 1 }
  blade:${scadaDevice(2)}${floatPoints({ frequency: 'Hz', vibration: 'm/s²' })}
monitors:
  power-curve:
    model: ${POWER_MODEL}
    inputs: [turbine.wind, turbine.power, turbine.temperature, turbine.status, turbine.curtailed]
  blades:
    model: ${BLADE_MODEL}
    inputs: [turbine.wind, turbine.power, turbine.rotorSpeed, blade.frequency, blade.vibration]
    when: turbine.running
    asset: blade
  high-vibration: { kind: limit, inputs: [blade.vibration], above: 2.5, priority: high }
`,

  describe(value) {
    const shown = (point: string, digits: number, width: number): string =>
      value(point).toFixed(digits).padStart(width);
    const air = `${shown('turbine.temperature', 1, 5)} °C  ${shown('turbine.wind', 1, 4)} m/s`;
    const rotor = `${shown('turbine.power', 0, 4)} kW  ${shown('turbine.rotorSpeed', 1, 4)} rpm`;
    const blade = `blade ${shown('blade.frequency', 3, 5)} Hz`;
    return `${air}   ${rotor}   ${blade}${value('turbine.curtailed') ? '   curtailed by the grid' : ''}`;
  },

  simulate(now) {
    const turbine = new WindTurbine(SEED, START, { icingsPerMonth: 0 });
    return {
      respond: windResponder(turbine, now),
      faults: turbine.faults,
      breakdowns: [
        {
          monitors: [],
          start() {
            turbine.faults.add('curtailment');
            return 'The grid curtails the turbine. Low power below freezing, but no ice: nothing should alarm.';
          },
        },
        {
          monitors: ['power-curve', 'blades'],
          start() {
            turbine.faults.delete('curtailment');
            turbine.faults.add('icing');
            return 'The curtailment ends. Freezing cloud rolls in, and ice begins to build on the blades.';
          },
        },
      ],
    };
  },
};
