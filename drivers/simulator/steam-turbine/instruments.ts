import { floatInputs } from '../float-inputs.ts';
import { type Responder, responderOf } from '../modbus/responder.ts';
import { unitOf } from '../modbus/unit.ts';
import type { SteamTurbine } from './plant.ts';

/** The control system as unit 1, the bearing monitor as unit 2. `now` drives the plant. */
export function steamResponder(turbine: SteamTurbine, now: () => number): Responder {
  const control = unitOf([
    ...floatInputs(turbine, [
      'load',
      'efficiency',
      'inletPressure',
      'inletTemperature',
      'exhaustPressure',
      'exhaustTemperature',
    ]),
    { table: 'input', address: 12, value: () => Number(!turbine.tripped) | (Number(turbine.tripped) << 1) },
  ]);
  const bearing = unitOf(floatInputs(turbine, ['vibration', 'bearingTemperature', 'oilTemperature']));
  const respond = responderOf(new Map([control, bearing].map((unit, index) => [index + 1, unit])));
  return (unitId, request) => {
    turbine.advanceTo(now());
    return respond(unitId, request);
  };
}
