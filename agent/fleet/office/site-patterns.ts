// Which sites the names and patterns on a command line stand for.
import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { printable } from '../../log.ts';
import type { Site } from './sites.ts';

/** `*` stands for any characters. Without patterns, every site matches. */
export function matchesSites(patterns: readonly string[] | undefined, id: string): boolean {
  return patterns?.some((pattern) => (pattern.includes('*') ? fits(pattern.split('*'), id) : pattern === id)) ?? true;
}

function fits([first, ...pieces]: string[], id: string): boolean {
  if (!id.startsWith(first)) return false;
  let end = first.length;
  for (const piece of pieces.slice(0, -1)) {
    const start = id.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return id.slice(end).endsWith(pieces[pieces.length - 1]);
}

const strayOf = (patterns: readonly string[] | undefined, ids: readonly string[]): string | undefined =>
  patterns?.find((pattern) => !ids.some((id) => matchesSites([pattern], id)));

/** `ids` are those of `source`, such as a file. */
export function checkPatterns(
  option: string,
  patterns: readonly string[] | undefined,
  ids: string[],
  source: string,
): void {
  const stray = strayOf(patterns, ids);
  if (stray)
    throw new InputError(printable(`${option} "${stray}" matches no site in ${source}. ${suggest(stray, ids)}`));
}

export function unknownSite(sites: ReadonlyMap<string, unknown>, name: string): string {
  const hint = sites.size > 0 ? ` ${suggest(name, [...sites.keys()])}` : '';
  return printable(`The broker knows no site "${name}".${hint}`);
}

/** A name that matches nothing is an error, so that a slip of the hand does not pass for a quiet site. */
export function selectSites(sites: ReadonlyMap<string, Site>, patterns: readonly string[] | undefined): Site[] {
  const unmatched = strayOf(patterns, [...sites.keys()]);
  if (unmatched !== undefined) throw new InputError(unknownSite(sites, unmatched));
  return [...sites.values()].filter(({ gateway }) => matchesSites(patterns, gateway));
}
