import { inflateRawSync } from 'node:zlib';
import { MOST_VALUES, MOST_WORKBOOK_BYTES, MOST_WORKBOOK_PARTS, MOST_WORKBOOK_ROWS } from './limits.ts';
import { FileProblem } from './sheet.ts';

const ZIP_ENTRY = Buffer.from('PK\x03\x04');
/** Offsets in a zip entry's local header (PKWARE APPNOTE 4.3.7). */
const ENTRY = { method: 8, size: 22, nameLength: 26, extraLength: 28, name: 30 };
const DEFLATED = 8;
const SIZE_IS_ELSEWHERE = 0xffff_ffff;

/** The workbook library holds every part and every cell in memory, so both are measured before it runs. */
export function checkWorkbookSize(zip: Buffer): void {
  let room = MOST_WORKBOOK_BYTES;
  let parts = 0;
  for (let at = zip.indexOf(ZIP_ENTRY); at >= 0; at = zip.indexOf(ZIP_ENTRY, at + 1)) {
    const start = at + ENTRY.name + zip.readUInt16LE(at + ENTRY.nameLength) + zip.readUInt16LE(at + ENTRY.extraLength);
    const size = zip.readUInt32LE(at + ENTRY.size);
    const statedSize = size === SIZE_IS_ELSEWHERE ? 0 : size;
    parts += 1;
    if (statedSize >= room || parts > MOST_WORKBOOK_PARTS) throw workbookTooLarge();
    const isDeflated = zip.readUInt16LE(at + ENTRY.method) === DEFLATED;
    const nextEntry = zip.indexOf(ZIP_ENTRY, start);
    const part = isDeflated
      ? inflateWithin(zip.subarray(start), room)
      : zip.subarray(start, nextEntry < 0 ? undefined : nextEntry);
    room -= Math.max(statedSize, part.length);
    checkExtent(part.toString('latin1'));
  }
}

function inflateWithin(packed: Buffer, maxOutputLength: number): Buffer {
  try {
    return inflateRawSync(packed, { maxOutputLength });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? workbookTooLarge() : error;
  }
}

/** Counts cells up to the furthest cell, since the library pads every row to that width. */
function checkExtent(xml: string): void {
  let rows = 0;
  let columns = 1;
  for (const [, letters, row] of xml.matchAll(/\sr=["']([A-Z]*)(\d+)/g)) {
    let column = 0;
    for (const letter of letters) column = 26 * column + Number.parseInt(letter, 36) - 9;
    columns = Math.max(columns, column);
    rows = Math.max(rows, Number(row));
    if (rows > MOST_WORKBOOK_ROWS || rows * columns > MOST_VALUES) throw workbookTooLarge();
  }
}

export function workbookTooLarge(): FileProblem {
  return new FileProblem(
    'the workbook is over 300,000 rows, 100 million cells or 256 MiB unpacked. Save the sheet as CSV.',
  );
}
