/** Rows `first` to `last`, both included. */
export interface Episode {
  readonly first: number;
  last: number;
}

/** Runs of true rows. A run that starts within `reach` rows of the one before joins it. */
export function episodesOf(flags: readonly boolean[], reach = 1): Episode[] {
  const episodes: Episode[] = [];
  for (const [row, flag] of flags.entries()) {
    if (!flag) continue;
    const latest = episodes.at(-1);
    if (latest && row - latest.last <= reach) latest.last = row;
    else episodes.push({ first: row, last: row });
  }
  return episodes;
}

export function anyWithin(flags: readonly boolean[], first: number, last: number): boolean {
  return flags.slice(Math.max(0, first), last + 1).includes(true);
}
