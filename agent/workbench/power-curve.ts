import { namingFile } from '../datafiles/data-file.ts';
import { spellNumber } from '../datafiles/number-spelling.ts';
import { openSheet } from '../datafiles/open-sheet.ts';
import { FileProblem, isBlank, quoted, tidy } from '../datafiles/sheet.ts';

type Pair = [wind: number, power: number];

/** The places of wind speed and power in a header row. */
function columnsIn(header: readonly string[]): Pair | undefined {
  const wind = header.findIndex((name) => /wind|speed|m\/s/i.test(name));
  const powers = [...header.keys()].filter((at) => at !== wind && /power(?!.*coeff)|\b[km]w\b/i.test(header[at]));
  return wind >= 0 && powers.length === 1 ? [wind, powers[0]] : undefined;
}

function pairIn(cells: readonly string[], columns: Pair, line: number, hasDecimalCommas: boolean): Pair {
  const [wind, power] = columns.map((column, place) => {
    const cell = tidy(cells[column]);
    const spelt = spellNumber(cell);
    if (spelt.kind !== 'number') throw new FileProblem(`${quoted(cell)} is not a number. Correct the row.`, line);
    if (place === 1 && spelt.unsure && (spelt.mark === 'comma' || hasDecimalCommas)) {
      throw new FileProblem(`${quoted(cell)} may be a fraction or thousands. Save plain numbers, as in 1250.5.`, line);
    }
    return spelt.value;
  });
  return [wind, power];
}

/** A table of wind speed and power. Whatever stands above the first row of numbers is a title or a header. */
export function readPowerCurve(path: string): Promise<Pair[]> {
  return namingFile(path, async () => {
    const pairs: Pair[] = [];
    let named: Pair | undefined;
    let hasDecimalCommas = false;
    await (await openSheet(path, {})).scan((cells, line) => {
      if (isBlank(cells)) return;
      const numeric = [...cells.keys()].filter((at) => spellNumber(tidy(cells[at])).kind === 'number');
      hasDecimalCommas ||= numeric.some((at) => cells[at].includes(','));
      if (pairs.length === 0 && numeric.length < (named ? 1 : 2)) named = columnsIn(cells) ?? named;
      else if (named || numeric.length === 2)
        pairs.push(pairIn(cells, named ?? [numeric[0], numeric[1]], line, hasDecimalCommas));
      else throw new FileProblem('a power curve needs two numbers a row. Keep only wind speed and power.', line);
    });
    if (pairs.length === 0) throw new FileProblem('there is no power curve in it. Give rows of wind speed and power.');
    return pairs;
  });
}

/** Replaces a `curve` that names a file by the pairs in it. */
export async function loadCurve(settings: Record<string, unknown>): Promise<void> {
  if (typeof settings.curve === 'string') settings.curve = await readPowerCurve(settings.curve);
}
