import { checksumOf } from './checksum.ts';
import { type Conditions, type FieldPoint, meets, numberedFields, readFields } from './fields.ts';
import { type Format, quote } from './format.ts';
import { lineFormat, type ReadLine } from './lines.ts';

export interface NmeaPoint extends FieldPoint {
  /** `MWV` from any talker, or a whole address such as `WIMWV` or `PASHR`. */
  readonly sentence: string;
}

/** The status of the sentences that have one. Gill's anemometers can send 00 in place of A. */
const VALID_WHEN: Readonly<Record<string, Conditions>> = {
  MWV: { 5: ['A', '00'] },
  RMC: { 2: ['A'] },
  GLL: { 6: ['A'] },
  ROT: { 2: ['A'] },
  RPM: { 5: ['A'] },
  GGA: { 6: ['1', '2', '3', '4', '5'] },
};

const SENTENCE = /^\$([A-Z0-9]{3,10})((?:,[^*,]*)*)(?:\*([0-9A-Fa-f]{2}))?$/;

/** The field that gives the unit of a value, in the sentences where the instrument chooses it. */
export function unitField(sentence: string, field: number): number | undefined {
  if (sentence.endsWith('MWV') && field === 3) return 4;
  return sentence.endsWith('XDR') && field % 4 === 2 ? field + 1 : undefined;
}

export function nmeaFormat(typedPoints: readonly NmeaPoint[], needsChecksum: boolean): Format {
  // Instruments alternate relative and true wind in the same sentence.
  const points = typedPoints.map((point) =>
    point.sentence.endsWith('MWV') ? { ...point, where: { 2: ['R'], ...point.where } } : point,
  );
  const read: ReadLine = (line) => {
    const text = line.slice(Math.max(0, line.lastIndexOf('$'))).trimEnd();
    const [, address, rest, sum] = SENTENCE.exec(text) ?? [];
    if (!address) return `the line ${quote(line)} is not an NMEA sentence`;
    if (sum === undefined && needsChecksum) return `the sentence ${quote(text)} has no checksum`;
    if (sum !== undefined && Number.parseInt(sum, 16) !== checksumOf('xor8', Buffer.from(address + rest, 'latin1'))) {
      return `the sentence ${quote(text)} has a bad checksum`;
    }
    // A proprietary sentence starts with P and has no talker.
    const type = address.startsWith('P') ? address : address.slice(2);
    const fields = numberedFields(rest.split(',').slice(1));
    const isCarried = ({ sentence }: NmeaPoint): boolean => sentence === type || sentence === address;
    return readFields(points, fields, meets(fields, VALID_WHEN[type]), isCarried);
  };
  return lineFormat(read, '', true);
}
