import { floatInputs } from '../float-inputs.ts';
import { type Responder, responderOf } from '../modbus/responder.ts';
import { unitOf } from '../modbus/unit.ts';
import type { WindTurbine } from './plant.ts';

/** The turbine's controller as unit 1, a blade sensor as unit 2. `now` drives the plant. */
export function windResponder(turbine: WindTurbine, now: () => number): Responder {
  const controller = unitOf([
    ...floatInputs(turbine, ['wind', 'power', 'temperature', 'rotorSpeed', 'pitch']),
    { table: 'input', address: 10, value: () => turbine.faulted },
    { table: 'input', address: 11, value: () => Number(turbine.running) | (Number(turbine.curtailed) << 1) },
  ]);
  const blade = unitOf(floatInputs(turbine, ['frequency', 'vibration']));
  const respond = responderOf(new Map([controller, blade].map((unit, index) => [index + 1, unit])));
  return (unitId, request) => {
    turbine.advanceTo(now());
    return respond(unitId, request);
  };
}
