import type { z } from 'zod';
import type { YamlDocument } from './yaml-document.ts';

export type Path = readonly (string | number)[];

/** A mapping that was completed from another file, as a device is from its profile. */
export interface Inheritance {
  readonly path: Path;
  /** Takes the place of what stands at `path`. */
  readonly merged: unknown;
  readonly parent: YamlDocument;
  /** Where the inherited keys stand in `parent`. */
  readonly parentPath: Path;
}

/**
 * A YAML file that sections read themselves from. Mistakes are collected with their lines rather than thrown,
 * so that the user sees all of them at once.
 */
export interface ConfigSource {
  /** What stands at `path`, unchecked. */
  peek(path: Path): unknown;
  /** The checked value at `path`, or undefined once its mistakes are recorded. */
  read<Value>(path: Path, schema: z.ZodType<Value>): Value | undefined;
  /** The keys of the mapping at `path`, each checked to be a usable name. Empty where the mapping is absent. */
  names(path: Path): string[];
  /** Records a mistake at the line of `path`. The message says what is wrong and what to try. */
  reject(path: Path, message: string): void;
  /** Records a doubt that does not stop the agent. `check` prints it, and `run` logs it. */
  warn(path: Path, message: string): void;
  /** Makes a path absolute, starting at this file's folder. */
  locate(file: string): string;
  /** The contents of a file that `path` names, or undefined once the mistake is recorded. */
  file(path: Path, file: string): Buffer | undefined;
  /** Runs `work`, and records an InputError that it throws as a mistake at `path`. */
  attempt<Value>(path: Path, work: () => Value): Value | undefined;
  /** A source for another file, whose mistakes join this one's. */
  include(document: YamlDocument): ConfigSource;
  /** A view of this file with one mapping completed. A mistake in an inherited key names the parent's line. */
  inherit(inheritance: Inheritance): ConfigSource;
}
