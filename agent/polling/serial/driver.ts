import type { PointInfo } from '../../../drivers/frame.ts';
import { characterTime, serialConnector } from '../../../drivers/ports/serial.ts';
import { Questioner } from '../../../drivers/serial/asked.ts';
import type { Format } from '../../../drivers/serial/format.ts';
import { SerialLine } from '../../../drivers/serial/line.ts';
import { streamedInstrument } from '../../../drivers/serial/streamed.ts';
import type { Milliseconds } from '../../../foundation/duration.ts';
import type { Driver } from '../driver.ts';
import { type Device, formatOf, requestOf, silenceOf } from './layout.ts';
import {
  busSchema,
  deviceSchema,
  pointSchema,
  type SerialBus,
  type SerialKeys,
  type SerialPointKeys,
} from './schemas.ts';

const MESSAGES = { text: 'a text line', nmea: 'NMEA sentences', binary: 'a binary frame' } as const;

export const serialDriver: Driver<SerialBus, SerialKeys, SerialPointKeys, SerialPointKeys & PointInfo> = {
  busSchemas: { serial: busSchema },
  deviceSchema,
  pointSchema,
  // What a point needs depends on its device's format.
  buildPoint: (keys) => keys,
  checkDevice: (device, bus, reject) => void formatOf(device, bus, reject),
  conflict: (device, neighbour) =>
    !device.request === !neighbour.request
      ? undefined
      : `shares its line with "${neighbour.name}", but only one of them has a "request", so a streamed line could pass for an answer. Give each its own adapter.`,
  plan: (bus, devices) => ({
    requests: new Map(devices.map((device) => [device.name, [describe(device)]])),
    wireTimes: new Map(devices.map((device) => [device.name, wireTime(device, bus)])),
  }),
  open(bus, options) {
    const line = new SerialLine(serialConnector(bus), options?.trace);
    const questioner = new Questioner(line, silenceOf(bus));
    return {
      attach(device) {
        const reader = { points: device.points, timeout: device.timeout, format: formatOf(device, bus) as Format };
        const request = requestOf(device);
        return request ? questioner.attach({ ...reader, request }) : streamedInstrument(line, reader);
      },
      close: () => line.close(),
    };
  },
};

function describe({ request, format }: Device): string {
  return request ? `send ${JSON.stringify(request)}, read ${MESSAGES[format]}` : `listen for ${MESSAGES[format]}`;
}

/** At least this: a text field takes a digit and a delimiter. Listening holds the wire for no time. */
function wireTime(device: Device, bus: SerialBus): Milliseconds {
  const request = requestOf(device);
  if (!request) return 0;
  const answerLength = device.length ?? 2 * (device.fields ?? device.points.length);
  return silenceOf(bus) + (request.length + answerLength) * characterTime(bus);
}
