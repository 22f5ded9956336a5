import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { foldName, matchNames } from '../datafiles/column-names.ts';

const DEVICE = /^[\w-]+\.(?=[a-z_])/i;
const UNIT = /\s*[([][^()[\]]*[)\]]$/;

/**
 * Whether one name is the other plus a device or a unit: `river.stage` and `stage`, `Level [m]` and `level`.
 * Two devices or two units never match, so that no model judges the wrong pump, or feet as metres.
 */
export function isSameSignal(one: string, other: string): boolean {
  const bare = (name: string): string => foldName(name).replace(DEVICE, '').replace(UNIT, '');
  const agreeOn = (part: RegExp): boolean => {
    const [first, second] = [one, other].map((name) => part.exec(foldName(name))?.[0].replace(/[\s()[\]]/g, ''));
    return first === undefined || second === undefined || first === second;
  };
  return bare(one) === bare(other) && agreeOn(DEVICE) && agreeOn(UNIT);
}

export function withoutUnit(name: string): string {
  return name.replace(UNIT, '');
}

/** Whether a column's name says that it is this input, and states no unit that the input's name does not. */
export function vouchesFor(column: string, input: string): boolean {
  return isSameSignal(column, input) && (UNIT.test(input) || !UNIT.test(column));
}

export interface ColumnSource {
  readonly path: string;
  readonly columns: readonly string[];
  readonly isPicketExport: boolean;
}

/** The file's column for one of a model's inputs. `advice` names the option that settles a doubt. */
export function columnFor(input: string, file: ColumnSource, advice: string, notes: string[]): string {
  const named = matchNames(input, file.columns);
  if (named.length === 1) return named[0];
  const alike = file.columns.filter((column) => isSameSignal(input, column));
  if (alike.length > 1) throw new InputError(`${file.path}: "${input}" could be ${alike.join(' or ')}. ${advice}`);
  if (alike.length === 0) {
    throw new InputError(
      `${file.path}: there is no column "${input}", which the model needs. ${suggest(input, file.columns)} ${advice}`,
    );
  }
  notes.push(`Column "${alike[0]}" is used as "${input}".`);
  return alike[0];
}

export function columnsFor(inputs: readonly string[], file: ColumnSource, notes: string[]): string[] {
  // A gateway names its points afresh, so the export of a single point is meant for a model of a single input.
  if (file.isPicketExport && file.columns.length === 1 && inputs.length === 1 && !DEVICE.test(inputs[0])) {
    notes.push(`Column "${file.columns[0]}" is used as "${inputs[0]}".`);
    return [...file.columns];
  }
  const advice = `To use other columns, give --columns in the model's order: ${inputs.join(', ')}.`;
  const columns = inputs.map((input) => columnFor(input, file, advice, notes));
  const shared = columns.find((column, at) => columns.indexOf(column) !== at);
  if (shared) throw new InputError(`${file.path}: column "${shared}" fits more than one input. ${advice}`);
  return columns;
}
