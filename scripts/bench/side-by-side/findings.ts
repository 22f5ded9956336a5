import { formatQuantity } from '../../../foundation/quantity.ts';

export interface Options {
  readonly executable: string;
  /** Empty, and removed afterwards. */
  readonly folder: string;
  readonly seconds?: number;
  readonly peers: boolean;
  readonly python: string;
  readonly cache: string;
}

export interface Row {
  readonly work: string;
  readonly ours: string;
  readonly theirs?: string;
  readonly ratio?: string;
  readonly target: string;
  /** Absent if it could not be judged. */
  readonly isMet?: boolean;
}

export interface Findings {
  readonly rows: Row[];
  readonly notes: string[];
}

export interface Contest {
  readonly work: string;
  readonly unit: string;
  readonly ours: number;
  readonly peer: string;
  /** Absent if the peer did not run. */
  readonly theirs?: number;
  /** How many times ours the peer's figure should be. */
  readonly target: number;
}

export function against({ work, unit, ours, peer, theirs, target }: Contest): Row {
  const row = { work, ours: formatQuantity(ours, unit, 3), target: `${target}x` };
  if (theirs === undefined) return { ...row, theirs: `${peer} not run` };
  const ratio = theirs / ours;
  // Rounded down, so that a narrow miss never reads as the target.
  const shown = `${(Math.floor(100 * ratio) / 100).toFixed(2)}x`;
  return { ...row, theirs: `${peer} ${formatQuantity(theirs, unit, 3)}`, ratio: shown, isMet: ratio >= target };
}

export function under(work: string, ours: number, limit: number, unit: string): Row {
  const target = `under ${formatQuantity(limit, unit, 3)}`;
  return { work, ours: formatQuantity(ours, unit, 3), target, isMet: ours < limit };
}

/** The nearest rank. */
export const percentile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

export function formatFindings(findings: readonly Findings[]): string {
  const line = ({ work, ours, theirs = '', ratio = '', target, isMet }: Row): string => {
    const result = isMet === undefined ? 'not judged' : isMet ? 'met' : '**missed**';
    return `| ${[work, ours, theirs, ratio, target, result].join(' | ')} |`;
  };
  return [
    '| Work | Picket | Peer | Peer / Picket | Target | Result |',
    '|---|---|---|---|---|---|',
    ...findings.flatMap(({ rows }) => rows.map(line)),
    '',
    ...new Set(findings.flatMap(({ notes }) => notes.map((note) => `- ${note}`))),
  ].join('\n');
}
