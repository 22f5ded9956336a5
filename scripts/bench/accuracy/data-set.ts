import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import type { Workbench } from './workbench.ts';

/** One set's protocol and target. */
export interface AccuracySet {
  /** Also the name of its folder. */
  readonly name: string;
  readonly isSimulated?: boolean;
  readonly kinds: readonly string[];
  readonly target: string;
  readonly headings: readonly string[];
  /** Writes the set's files once, and returns what measures a detector on them. */
  prepare(folder: string, workbench: Workbench): (kind: string) => Promise<Result[]>;
}

export interface Result {
  readonly cells: readonly string[];
  readonly isMet: boolean;
}

/** `robust-regression` and `moving-pca` judge signals by each other, so they need several. */
export const ONE_SIGNAL_KINDS = ['auto', 'sensor-check', 'discord', 'one-class-svm', 'neural-network'];
export const MANY_SIGNAL_KINDS = [...ONE_SIGNAL_KINDS, 'moving-pca', 'robust-regression'];

/** Read without Picket's own reader, so that a fault there cannot bend the labels. */
export function readRecords(path: string, delimiter = ','): Record<string, string>[] {
  const text = readFileSync(path, 'utf8').replaceAll('\r', '');
  return Papa.parse<Record<string, string>>(text, { header: true, delimiter, skipEmptyLines: true }).data;
}

/** `2020-02-08 17:47:44`, taken as UTC. */
export function timeOf(text: string): number {
  return Date.parse(`${text.replace(' ', 'T')}Z`);
}

export function countTrue(flags: readonly boolean[]): number {
  return flags.filter(Boolean).length;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function markdownTable(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [line(headings), `${'|---'.repeat(headings.length)}|`, ...rows.map(line)].join('\n');
}
