import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Document, Scalar, YAMLMap } from 'yaml';
import { InputError } from '../../../foundation/errors.ts';
import { descriptorOf, systemReason } from '../../../foundation/files.ts';
import { counted } from '../../cli/output.ts';
import { FileProblem } from '../../datafiles/sheet.ts';
import type { ImportOptions } from './options.ts';
import { readRegisterList } from './register-list.ts';
import { type RowPoint, RowReader } from './row-point.ts';

const MOST_SHOWN = 20;

export interface Conversion {
  readonly yaml: string;
  readonly pointCount: number;
  /** Rows that were left out or renamed, and what was assumed. */
  readonly remarks: readonly string[];
}

function wordProblem(file: string, error: unknown): string {
  if (!(error instanceof FileProblem)) throw error;
  return `${file}${error.line ? `:${error.line}` : ''}: ${error.message}`;
}

function shortened(lines: readonly string[]): string[] {
  const hidden = lines.length - MOST_SHOWN;
  return hidden > 0 ? [...lines.slice(0, MOST_SHOWN), `... and ${hidden} more.`] : [...lines];
}

function profileText(file: string, points: ReadonlyMap<string, RowPoint['keys']>, notes: readonly string[]): string {
  const source = [basename(file).replaceAll('${', () => '$${')];
  const document = new Document({
    source,
    status: 'untested on hardware',
    notes: notes.length > 0 ? notes : undefined,
  });
  const mapping = new YAMLMap();
  for (const [name, keys] of points) {
    const pair = document.createPair(new Scalar(name), document.createNode(keys, { flow: true }));
    mapping.items.push(pair);
  }
  document.set('points', mapping);
  return document.toString({ lineWidth: 0 });
}

function convert(file: string, options: ImportOptions): Conversion {
  const list = readRegisterList(file);
  const reader = new RowReader(list, options);
  const points = new Map<string, RowPoint['keys']>();
  const problems = new Set<string>();
  const assumptions = new Set<string>();
  const remarks: string[] = [];
  for (const row of list.rows) {
    try {
      const point = reader.read(row);
      if (typeof point === 'string') {
        remarks.push(`${file}:${row.line}: left out, as ${point}.`);
        continue;
      }
      let { name } = point;
      while (points.has(name)) name = `${name}-${row.line}`;
      if (name !== point.name) remarks.push(`${file}:${row.line}: named "${name}", as "${point.name}" is taken.`);
      points.set(name, point.keys);
      if (point.assumption) assumptions.add(point.assumption);
    } catch (error) {
      problems.add(wordProblem(file, error));
    }
  }
  if (problems.size > 0) throw new InputError(shortened([...problems]).join('\n'));
  if (points.size === 0) throw new FileProblem('no row below the header is a number that can be read.');
  const yaml = profileText(file, points, [...assumptions]);
  return { yaml, pointCount: points.size, remarks: [...shortened(remarks), ...assumptions] };
}

/** Throws one InputError that lists the rows whose meaning is unclear. */
export function convertRegisterList(file: string, options: ImportOptions): Conversion {
  try {
    return convert(file, options);
  } catch (error) {
    throw new InputError(wordProblem(file, error));
  }
}

export function importProfile(file: string, options: ImportOptions): void {
  const { out, force } = options;
  const { yaml, pointCount, remarks } = convertRegisterList(file, options);
  for (const remark of remarks) console.error(remark);
  if (out === undefined || descriptorOf(out) === 1) return void process.stdout.write(yaml);
  try {
    writeFileSync(descriptorOf(out) ?? out, yaml, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    const advice = (error as NodeJS.ErrnoException).code === 'EEXIST' ? ' Add --force to replace it.' : '';
    throw new InputError(`Cannot write ${out}: ${systemReason(error)}.${advice}`);
  }
  console.log(
    `Wrote ${counted(pointCount, 'point')} to ${out}. Use it as a device's "profile", and try "picket read".`,
  );
}
