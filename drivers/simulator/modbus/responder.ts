import { answer, type Unit } from '../../modbus/server/answer.ts';

/** Answers a request's PDU (function code and data) with a reply's, or stays silent. It knows no framing. */
export type Responder = (unitId: number, request: Buffer) => Buffer | undefined;

/** Units by id. As on a serial line, nothing answers for an id that is absent. */
export function responderOf(units: ReadonlyMap<number, Unit>): Responder {
  return (unitId, request) => {
    const unit = units.get(unitId);
    return unit && answer(unit, request);
  };
}
