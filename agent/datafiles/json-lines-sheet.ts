import { HEAD_ROWS, MOST_ROW_CHARACTERS } from './limits.ts';
import { FileProblem, type Row, type Sheet } from './sheet.ts';

const HEADER: Row = { cells: ['time', 'tag', 'value'], line: 0 };
const STATISTICS = ['min', 'mean', 'max'];

/** The lines of `picket export --format jsonl`, frames or summaries, as a long table with the CSV export's names. */
export async function openJsonLinesSheet(openText: () => AsyncIterable<string>): Promise<Sheet> {
  const head = [HEADER];
  for await (const rows of rowBlocks(openText())) {
    head.push(...rows.slice(0, HEAD_ROWS));
    if (head.length >= HEAD_ROWS) break;
  }
  return {
    head,
    isPicketExport: true,
    async scan(visit) {
      for await (const rows of rowBlocks(openText())) for (const { cells, line } of rows) visit(cells, line);
    },
  };
}

async function* rowBlocks(blocks: AsyncIterable<string>): AsyncGenerator<Row[]> {
  let rest = '';
  let line = 0;
  for await (const block of blocks) {
    const texts = (rest + block).split('\n');
    rest = texts.pop() ?? '';
    yield texts.flatMap((text) => rowsOf(text, ++line));
    if (rest.length > MOST_ROW_CHARACTERS) throw new FileProblem('this line is longer than 1 MiB.', line + 1);
  }
  yield rowsOf(rest, line + 1);
}

function rowsOf(text: string, line: number): Row[] {
  if (text.trim() === '') return [];
  try {
    const { time, device, values, quality, points } = JSON.parse(text);
    if (typeof time !== 'string' || (!points && typeof device !== 'string')) throw new TypeError('not a frame');
    const row = (tag: string, value: unknown): Row => ({ cells: [time, tag, String(value ?? '')], line });
    if (points) {
      return Object.keys(points).flatMap((point) =>
        STATISTICS.map((key) => row(`${point}.${key}`, points[point][key])),
      );
    }
    const isGood = (name: string): boolean => (quality?.[name] ?? 'good') === 'good';
    return Object.keys(values).map((name) => row(`${device}.${name}`, isGood(name) ? values[name] : null));
  } catch {
    throw new FileProblem('this is not a line of "picket export --format jsonl". Remove it, or export as CSV.', line);
  }
}
