import { type Layout, TIME_NAME } from './layout.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';
import { spellTime } from './time-spelling.ts';

/** A time with such a name is another moment of the same row, or the same one in another zone. */
const ROW_DETAIL = /\b(?:end|stop|analysis|received|report|local|utc)/i;

/** A historian's trend export puts a time column before each signal. Those at `positions` must share the table's. */
export function checkPairedTimes({ names, sample, time }: Layout, positions: readonly number[]): void {
  const starts = [...names.keys()].filter(
    (at) =>
      at !== time?.clockAt && /time|date|zeit|datum/i.test(names[at]) && spellTime(tidy(sample[0].cells[at]))?.date,
  );
  const stride = starts[1] - starts[0];
  const isPaired =
    stride > 1 && starts.every((at, pair) => at === starts[0] + pair * stride && at + stride <= names.length);
  if (!time || !isPaired) return;
  // Beside a plain "Time", a "Received time" is a detail of the row.
  const [first, second] = starts.map((at) => names[at].replace(/\P{L}/gu, ''));
  if (first !== second && (TIME_NAME.test(names[starts[0]]) || ROW_DETAIL.test(names[starts[1]]))) return;
  const toClock = (time.clockAt ?? time.at) - time.at;
  const secondAt = (cells: readonly string[], at: number): string =>
    `${tidy(cells[at])} ${tidy(cells[at + toClock])}`.replace(/(?<=:\d\d)[.,]\d+/g, '');
  for (const at of positions) {
    const own = starts.findLast((start) => start < at) ?? time.at;
    const apart = sample.find(({ cells }) => tidy(cells[at]) && secondAt(cells, own) !== secondAt(cells, time.at));
    if (!apart) continue;
    throw new FileProblem(
      `${quoted(names[at])} has its own times in ${quoted(names[own])}. Export the signals at common times, or choose with --time and --columns.`,
      apart.line,
    );
  }
}
