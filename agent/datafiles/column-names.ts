import { suggest } from '../../foundation/suggestion.ts';
import { FileProblem, quoted, tidy } from './sheet.ts';

/** The header's names, each made printable and unique. */
export function nameColumns(header: readonly string[], width: number): string[] {
  const seen = new Map<string, number>();
  return Array.from({ length: width }, (_, index) => {
    const written = tidy(header[index]).replace(/[\s\p{Cc}]+/gu, ' ');
    const name = (index === 0 ? written.replace(/^# ?(?=\p{L})/u, '') : written) || `column${index + 1}`;
    const uses = (seen.get(name) ?? 0) + 1;
    seen.set(name, uses);
    return uses === 1 ? name : `${name} (${uses})`;
  });
}

export function foldName(name: string): string {
  return name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
}

/** The names that `wanted` may mean: itself, or else those that differ in letter case. */
export function matchNames(wanted: string, names: readonly string[]): string[] {
  if (names.includes(wanted)) return [wanted];
  const folded = foldName(wanted);
  return names.filter((name) => foldName(name) === folded);
}

export function findColumn(wanted: string, names: readonly string[]): number {
  const matches = matchNames(wanted, names);
  if (matches.length === 0) throw new FileProblem(`there is no column ${quoted(wanted)}. ${suggest(wanted, names)}`);
  if (matches.length > 1 || names.includes(`${matches[0]} (2)`)) {
    throw new FileProblem(`more than one column is called ${quoted(wanted)}. Give them different names.`);
  }
  return names.indexOf(matches[0]);
}
