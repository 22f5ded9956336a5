import { foldName } from './column-names.ts';
import type { Layout } from './layout.ts';
import { isBadCode, isGoodCode } from './quality-column.ts';

/**
 * The column in which a historian grades the column at `at`: `Level Quality` for `Level`, or `Quality` beside the only
 * column of numbers. It must show a historian's codes, since water and air have a quality too.
 */
export function qualityColumnOf(at: number, { names, contents, time, sample }: Layout): number | undefined {
  const signal = foldName(names[at]).replace(/[ ._]value$/, '');
  const grades = (name: string, other: number): boolean => {
    const graded = name.replace(/[ ._(]{0,3}quality\)?$/i, '');
    if (graded === name || other === at) return false;
    if (graded !== '') return foldName(graded) === signal;
    return contents.every((content, third) => content !== 'number' || [at, other, time?.at].includes(third));
  };
  const found = names.findIndex(grades);
  if (found < 0) return undefined;
  const good = sample.filter(({ cells }) => isGoodCode(cells[found])).length;
  // The record may start with an outage.
  const bad = sample.filter(({ cells }) => isBadCode(cells[found])).length;
  const isGrade = contents[found] === 'number' ? good > (sample.length - bad) / 2 : good > 0 || bad === sample.length;
  return isGrade ? found : undefined;
}
