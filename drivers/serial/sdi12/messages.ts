// The replies of SDI-12 version 1.4, section 4.4.
import { crc16 } from '../../modbus/crc.ts';

export interface Announcement {
  readonly seconds: number;
  readonly count: number;
}

/** Section 4.4.12: the CRC-16 of Modbus but from zero, six bits to a character. */
export function crcCharacters(text: string): string {
  const crc = crc16(Buffer.from(text, 'latin1'), 0);
  return String.fromCharCode(0x40 | (crc >> 12), 0x40 | ((crc >> 6) & 0x3f), 0x40 | (crc & 0x3f));
}

/** `M1` for sensor 0 is `0M1!`, or `0MC1!` with a CRC. */
export function startCommand(address: string, measurement: string, crc: boolean): string {
  return `${address}${measurement[0]}${crc ? 'C' : ''}${measurement.slice(1)}!`;
}

/** `atttn` after M, `atttnn` after C. */
export function parseAnnouncement(line: string): Announcement | undefined {
  const [, seconds, count] = /^.(\d{3})(\d{1,2})$/.exec(line) ?? [];
  return seconds ? { seconds: Number(seconds), count: Number(count) } : undefined;
}

/** The values of one D page as they were written, each with its sign. */
export function parsePage(line: string, crc: boolean): string[] | undefined {
  const body = crc ? line.slice(0, -3) : line;
  if (body === '' || (crc && line.slice(-3) !== crcCharacters(body))) return undefined;
  const values = body.length > 1 ? body.slice(1).split(/(?=[-+])/) : [];
  return values.every((value) => /^[-+](\d+(\.\d*)?|\.\d+)$/.test(value)) ? values : undefined;
}

/** The address, two digits of version, then the maker's name: like no other reply. */
export function isIdentification(line: string): boolean {
  return /^.\d\d.{8}/.test(line);
}
