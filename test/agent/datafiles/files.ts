import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { readDataFile } from '../../../agent/datafiles/data-file.ts';
import { scratchFolder } from '../../rigs/picket.ts';

export type Options = Parameters<typeof readDataFile>[1];

export async function read(text: string | Uint8Array, options?: Options, folder = scratchFolder()) {
  const path = join(folder, 'well.csv');
  writeFileSync(path, text);
  const { table, flags, notes } = await readDataFile(path, options);
  return {
    columns: table.columns,
    times: Array.from(table.times, (time) => new Date(time).toISOString()),
    values: table.values.map((column) => [...column]),
    flags: flags.map((column) => [...column]),
    notes: notes.join('\n'),
  };
}

/** `statedSize` makes each entry lie about what it unpacks to. */
export function zip(parts: Record<string, string | Buffer>, statedSize?: number): Buffer {
  const entries = Object.entries(parts).flatMap(([name, content]) => {
    const packed = deflateRawSync(content, { level: 1 });
    const header = Buffer.alloc(30);
    header.write('PK\x03\x04\x14\0\0\0\x08');
    header.writeUInt32LE(crc32(content), 14);
    header.writeUInt32LE(packed.length, 18);
    header.writeUInt32LE(statedSize ?? Buffer.byteLength(content), 22);
    header.writeUInt16LE(name.length, 26);
    return [header, Buffer.from(name), packed];
  });
  return Buffer.concat([...entries, Buffer.from('PK\x05\x06'), Buffer.alloc(18)]);
}

/** `days` is a number formatted as a date and time. `iso` is a time as a Strict Open XML workbook stores it. */
type Cell = string | number | { days: number } | { iso: string };

/** A sheet without rows is a chart sheet. */
export function workbook(sheets: Record<string, Cell[][]>): Buffer {
  const cellXml = (cell: Cell, place: string) => {
    if (typeof cell === 'string') return `<c r="${place}" t="inlineStr"><is><t>${cell}</t></is></c>`;
    if (typeof cell === 'number') return `<c r="${place}" s="0"><v>${cell}</v></c>`;
    return `<c r="${place}" s="1"${'iso' in cell ? ` t="d"><v>${cell.iso}` : `><v>${cell.days}`}</v></c>`;
  };
  const rowXml = (row: Cell[], at: number) =>
    `<row r="${at + 1}">${row.map((cell, column) => cellXml(cell, 'ABCDEF'[column] + (at + 1))).join('')}</row>`;
  const names = Object.keys(sheets);
  const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const listed = names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="rId${at}"/>`);
  const links = names.map(
    (name, at) =>
      `<Relationship Id="rId${at}" Type="${type}/${sheets[name].length > 0 ? 'work' : 'chart'}sheet" Target="worksheets/${at}.xml"/>`,
  );
  const contents = names.map((name, at) => [
    `xl/worksheets/${at}.xml`,
    `<worksheet><sheetData>${sheets[name].map(rowXml).join('')}</sheetData></worksheet>`,
  ]);
  return zip({
    'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${links.join('')}<Relationship Id="s" Type="${type}/styles" Target="styles.xml"/></Relationships>`,
    'xl/styles.xml': '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    ...Object.fromEntries(contents),
  });
}
