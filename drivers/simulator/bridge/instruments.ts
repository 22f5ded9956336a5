import { type Responder, responderOf } from '../modbus/responder.ts';
import { unitOf } from '../modbus/unit.ts';
import { type Bridge, GAUGES } from './plant.ts';

/** The bridge's instruments: a strain logger as unit 1, a thermometer as unit 2. `now` drives the plant. */
export function bridgeResponder(bridge: Bridge, now: () => number): Responder {
  const logger = unitOf(
    GAUGES.map((_, gauge) => ({
      table: 'input',
      address: 2 * gauge,
      type: 'float32',
      value: () => bridge.strains[gauge],
    })),
  );
  const thermometer = unitOf([{ table: 'input', address: 0, type: 'float32', value: () => bridge.temperature }]);
  const respond = responderOf(new Map([logger, thermometer].map((unit, index) => [index + 1, unit])));
  return (unitId, request) => {
    bridge.advanceTo(now());
    return respond(unitId, request);
  };
}
