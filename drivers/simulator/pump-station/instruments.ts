import { type Responder, responderOf } from '../modbus/responder.ts';
import { type Unit, unitOf } from '../modbus/unit.ts';
import type { Pump, PumpStation } from './plant.ts';

/** The station's instruments: the pumps' drives as units 1 and 2, the radar and float as unit 3. `now` drives the plant. */
export function stationResponder(station: PumpStation, now: () => number): Responder {
  const radar = unitOf([
    { table: 'input', address: 0, type: 'float32', value: () => station.radarLevel },
    { table: 'input', address: 2, value: () => Number(station.floatHigh) },
  ]);
  const units = [...station.pumps.map(driveOf), radar];
  const respond = responderOf(new Map(units.map((unit, index) => [index + 1, unit])));
  return (unitId, request) => {
    station.advanceTo(now());
    return respond(unitId, request);
  };
}

function driveOf(pump: Pump): Unit {
  const statusWord = (): number => Number(pump.running) | (Number(pump.tripped) << 1);
  return unitOf([
    { table: 'holding', address: 0, type: 'float32', order: 'CDAB', value: () => pump.current },
    { table: 'holding', address: 2, value: statusWord },
  ]);
}
