import type { Tables } from './tables.ts';

/** What the store has let go since it was made. */
const WORDS = {
  readings: 'old readings were reduced to summaries',
  unsent: 'of them had not been sent as telemetry',
  summarised: 'older readings lost their summaries too',
  events: 'delivered events were deleted',
  unstored: 'readings were never stored, because the disk refused them',
} as const;

export type Losses = Readonly<Record<keyof typeof WORDS, number>>;

const KINDS = Object.keys(WORDS) as (keyof typeof WORDS)[];

export function lossesOf(tables: Tables): Losses {
  return Object.fromEntries(KINDS.map((kind) => [kind, tables.tally(`dropped ${kind}`) ?? 0])) as Losses;
}

/** Empty where nothing was lost. */
export function describeLosses(losses: Losses): string {
  return KINDS.filter((kind) => losses[kind] > 0)
    .map((kind) => `${losses[kind]} ${WORDS[kind]}`)
    .join('; ');
}

/** The losses since the last call. */
export function takeUnreportedLosses(tables: Tables): Losses {
  const losses = { ...lossesOf(tables) };
  for (const kind of KINDS) {
    losses[kind] -= tables.tally(`reported ${kind}`) ?? 0;
    tables.addTo(`reported ${kind}`, losses[kind]);
  }
  return losses;
}
