import { stat } from 'node:fs/promises';
import { InputError } from '../../foundation/errors.ts';
import { openDelimitedSheet } from './delimited-sheet.ts';
import { findLayout } from './layout.ts';
import { MOST_BYTES } from './limits.ts';
import type { ReadOptions, Selection } from './options.ts';
import { FileProblem } from './sheet.ts';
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
    const file = await stat(path);
    if (!file.isFile()) throw new FileProblem('this is a folder or a pipe. Name a file.');
    if (file.size > MOST_BYTES) throw new FileProblem('the file is larger than 4 GiB. Split it.');
    const sheet = await openDelimitedSheet(path, (bytes) => options.onProgress?.(bytes / file.size));
    const layout = findLayout(sheet.head, options.time);
    return {
      columns: valueColumns(layout),
      isPicketExport: isPicketExport(layout),
      read: (selection = {}) => namingFile(path, () => readWideTable(sheet, layout, selection, options)),
    };
  });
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
