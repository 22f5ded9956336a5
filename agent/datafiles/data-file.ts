import { InputError } from '../../foundation/errors.ts';
import { findLayout, type Layout } from './layout.ts';
import { findLongLayout } from './long-layout.ts';
import { type GatheredTags, gatherTags } from './long-table.ts';
import { openSheet } from './open-sheet.ts';
import type { ReadOptions, Selection } from './options.ts';
import { FileProblem, type Sheet } from './sheet.ts';
import { isPicketExport, type Reading, readWideTable, valueColumns } from './wide-table.ts';

/** A user's table whose header has been read. */
export interface DataFile {
  /** The columns that may hold readings. */
  readonly columns: readonly string[];
  readonly isPicketExport: boolean;
  read(selection?: Selection): Promise<Reading>;
}

/** The one way into users' tables. A file format provides a `Sheet`; a table's shape turns that into a `Reading`. */
export function openDataFile(path: string, options: ReadOptions = {}): Promise<DataFile> {
  return namingFile(path, async () => {
    const sheet = await openSheet(path, options);
    const layout = findLayout(sheet.head, options.time);
    const table = await openTable(sheet, layout, options);
    const notes = [...(sheet.notes ?? [])];
    if (table.columns.some((name) => name.includes('\ufffd'))) {
      notes.push('Some letters of the column names are not UTF-8; --encoding windows-1252 may show them.');
    }
    return {
      ...table,
      async read(selection) {
        const reading = await namingFile(path, () => table.read(selection));
        return { ...reading, notes: [...notes, ...reading.notes] };
      },
    };
  });
}

async function openTable(sheet: Sheet, layout: Layout, options: ReadOptions): Promise<DataFile> {
  const wide: DataFile = {
    columns: valueColumns(layout),
    isPicketExport: isPicketExport(layout),
    read: (selection = {}) => readWideTable(sheet, layout, selection, options),
  };
  const long = findLongLayout(layout, options);
  if (!long) return wide;
  const gather = (): Promise<GatheredTags | undefined> => gatherTags(sheet, layout, long, options);
  const first = await gather();
  if (!first || (first.names.length === 1 && !long.isCertain)) return wide;
  if (options.interval !== undefined) {
    throw new FileProblem(
      'each row holds one reading of a tag, so rows cannot be spaced evenly. Leave out --interval.',
    );
  }
  const unread = [first];
  return {
    columns: first.names,
    isPicketExport: sheet.isPicketExport ?? false,
    read: async (selection = {}) => (unread.pop() ?? (await gather()))?.take(selection) ?? wide.read(selection),
  };
}

export async function readDataFile(path: string, options: ReadOptions & Selection = {}): Promise<Reading> {
  const file = await openDataFile(path, options);
  return file.read(options);
}

/** Runs work on a user's file, so that whatever is wrong with the file is reported under its name. */
export async function namingFile<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof FileProblem)
      throw new InputError(`${path}${error.line ? `:${error.line}` : ''}: ${error.message}`);
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new InputError(`${path}: there is no such file.`);
    if (syscall) throw new InputError(`${path}: cannot be read (${message}).`);
    throw error;
  }
}
