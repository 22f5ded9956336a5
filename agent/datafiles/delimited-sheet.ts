import { Readable } from 'node:stream';
import Papa from 'papaparse';
import { contentOf } from './layout.ts';
import { HEAD_ROWS, MOST_COLUMNS, MOST_ROW_CHARACTERS } from './limits.ts';
import { spellNumber } from './number-spelling.ts';
import { FileProblem, isBlank, type Row, type Sheet, tidy } from './sheet.ts';
import { BLOCK_BYTES } from './text-blocks.ts';
import { spellTime } from './time-spelling.ts';

/** Commas and spaces come last, because they also occur inside numbers and times. */
const SEPARATORS = ['\t', ';', '|', ',', ' '];
const HEAD_CHARACTERS = 2 * MOST_ROW_CHARACTERS;

/** CSV and its kin: text with one row a line. */
export async function openDelimitedSheet(openText: () => AsyncIterable<string>): Promise<Sheet> {
  const start = await readStart(openText());
  if (start.includes('\0'))
    throw new FileProblem('this is not UTF-8 text. If it was saved as "Unicode", add --encoding utf-16le.');
  const separator = SEPARATORS.find((candidate) => splitsIntoValues(start, candidate)) ?? ',';
  const head = parseHead(start, separator);
  const tooWide = head.find((row) => row.cells.length > MOST_COLUMNS);
  if (tooWide) throw new FileProblem(`there are more than ${MOST_COLUMNS} columns. Export fewer.`, tooWide.line);
  return { head, scan: (visit) => scan(openText(), separator, visit) };
}

async function readStart(blocks: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const block of blocks) {
    text += block;
    if (text.length < HEAD_CHARACTERS && text.split('\n', HEAD_ROWS).length < HEAD_ROWS) continue;
    if (!text.includes('\n') && !text.includes('\0')) throw rowTooLong(1);
    return text.slice(0, text.lastIndexOf('\n') + 1) || text;
  }
  return text;
}

function parseHead(text: string, separator: string): Row[] {
  const rows: Row[] = [];
  const { data } = Papa.parse<string[]>(text, { delimiter: separator, newline: '\n', preview: HEAD_ROWS });
  visitRows(data, separator, 1, (cells, line) => rows.push({ cells, line }));
  return rows;
}

/** Whether the separator gives the rows below any preamble several cells, a number or a time among them. */
function splitsIntoValues(text: string, separator: string): boolean {
  if (!text.includes(separator)) return false;
  const rows = parseHead(text, separator);
  const sample = rows.slice(-Math.min(20, Math.ceil(rows.length / 2)));
  const isValue = (cell: string): boolean => spellNumber(tidy(cell)).kind === 'number' || !!spellTime(tidy(cell));
  const split = sample.filter(({ cells }) => cells.length > 1 && cells.some(isValue));
  return split.length > 0 && split.length * 2 >= sample.length;
}

/** Returns the line on which the next row starts. */
function visitRows(
  rows: string[][],
  separator: string,
  firstLine: number,
  visit: Parameters<Sheet['scan']>[0],
  isStrict = false,
): number {
  let line = firstLine;
  for (const row of rows) {
    const cells = separator === ' ' ? row.filter((cell) => cell !== '') : row;
    let lines = 1;
    for (const cell of cells) {
      if (!cell.includes('\n')) continue;
      if (isStrict && holdsRows(cells, cell, separator)) throw strayQuote(line);
      lines += cell.split('\n').length - 1;
    }
    if (!isBlank(cells)) visit(cells, line);
    line += lines;
  }
  return line;
}

/** Whether a cell of several lines, without its quotes, would make more rows like the one that it starts in. */
function holdsRows(cells: readonly string[], cell: string, separator: string): boolean {
  if (!cell.includes(separator)) return false;
  const text = cells.map((other) => (other === cell ? cell : other.replaceAll(separator, ''))).join(separator);
  const rows = text.split('\n').map((line) => line.split(separator === ' ' ? / +/ : separator));
  const [first, ...others] = rows.filter((row) => row.length >= cells.length).map((row) => row.map(contentOf));
  return others.some((other) => {
    const compared = [...first.keys()].filter((at) => !['text', 'empty'].includes(first[at]) && other[at] !== 'empty');
    return compared.length > 0 && compared.every((at) => other[at] === first[at]);
  });
}

function scan(blocks: AsyncIterable<string>, separator: string, visit: Parameters<Sheet['scan']>[0]): Promise<void> {
  const text = Readable.from(blocks);
  let line = 1;
  let blocksWithoutRow = 0;
  return new Promise<void>((resolve, reject) => {
    Papa.parse<string[]>(text, {
      delimiter: separator,
      newline: '\n',
      chunk({ data, errors }) {
        // A stray quote swallows the rows after it. A row cut by the block's end is parsed again with the next.
        const swallowing = errors.find(
          ({ code, row = 0 }) => code === 'MissingQuotes' || data[row]?.some((cell) => cell.includes('\n')),
        );
        line = visitRows(swallowing ? data.slice(0, swallowing.row) : data, separator, line, visit, true);
        if (swallowing) throw strayQuote(line);
        blocksWithoutRow = data.length > 0 ? 0 : blocksWithoutRow + 1;
        if (blocksWithoutRow * BLOCK_BYTES > MOST_ROW_CHARACTERS) throw rowTooLong(line);
      },
      complete: () => resolve(),
      error: reject,
    });
  }).finally(() => text.destroy());
}

function strayQuote(line: number): FileProblem {
  return new FileProblem('a quote (") opens here and is not closed in its row. Close or remove it.', line);
}

function rowTooLong(line: number): FileProblem {
  return new FileProblem('this row is longer than 1 MiB. Look for a quote (") that is not closed.', line);
}
