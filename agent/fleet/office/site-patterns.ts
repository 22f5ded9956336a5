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

export function unknownSite(sites: ReadonlyMap<string, unknown>, name: string): string {
  const hint = sites.size > 0 ? ` ${suggest(name, [...sites.keys()])}` : '';
  return printable(`The broker knows no site "${name}".${hint}`);
}

/** A name that matches nothing is an error, so that a slip of the hand does not pass for a quiet site. */
export function selectSites(sites: ReadonlyMap<string, Site>, patterns: readonly string[] | undefined): Site[] {
  const ids = [...sites.keys()];
  const unmatched = patterns?.find((pattern) => !ids.some((id) => matchesSites([pattern], id)));
  if (unmatched !== undefined) throw new InputError(unknownSite(sites, unmatched));
  return [...sites.values()].filter(({ gateway }) => matchesSites(patterns, gateway));
}
