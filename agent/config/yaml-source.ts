import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import { wordIssue, wordUnknownKey } from './issue-wording.ts';
import { NAME, NAME_RULE } from './name.ts';
import { expandReferences } from './references.ts';
import type { ConfigSource, Path } from './source.ts';
import { readYamlDocument, type YamlDocument } from './yaml-document.ts';

const MOST_DEPTH = 24;
const MOST_NAMED_FILE_MIB = 64;
const MOST_SHOWN = 100;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

type Mapping = Record<string | number, unknown>;

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, step) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, step) ? (value as Mapping)[step] : undefined,
    root,
  );
}

export class YamlSource implements ConfigSource {
  readonly warnings: string[] = [];
  readonly #file: string;
  readonly #document: YamlDocument;
  readonly #mistakes: { readonly file: string; readonly line: number; readonly message: string }[] = [];

  constructor(file: string) {
    this.#file = file;
    this.#document = readYamlDocument(file);
  }

  peek(path: Path): unknown {
    return valueAt(this.#document.data, path) ?? undefined;
  }

  read<Value>(path: Path, schema: z.ZodType<Value>): Value | undefined {
    const mistakesBefore = this.#mistakes.length;
    const unresolved = new Set<string>();
    const box = { value: this.#expand(this.peek(path), path, unresolved) };

    const knownKeys = new Map<readonly string[], string[]>();
    const parse = (): z.ZodSafeParseResult<Value> =>
      schema.safeParse(box.value, {
        error(issue) {
          if (issue.code === 'unrecognized_keys')
            knownKeys.set(issue.keys, Object.keys((issue.inst as z.ZodObject).shape));
          return wordIssue(issue);
        },
      });
    let result = parse();
    if (result.error?.issues.filter((issue) => this.#mendType(box, path, issue)).length) result = parse();

    for (const issue of result.error?.issues ?? []) {
      const at = [...path, ...(issue.path as Path)];
      const subject = at.join('.') || 'The file';
      if (unresolved.has(subject)) continue;
      if (issue.code === 'unrecognized_keys') {
        for (const key of issue.keys)
          this.reject([...at, key], `${subject} ${wordUnknownKey(key, knownKeys.get(issue.keys) ?? [])}`);
      } else {
        const message = issue.code === 'invalid_key' ? issue.issues[0].message : issue.message;
        this.reject(at, `${subject} ${message}`);
      }
    }
    return this.#mistakes.length === mistakesBefore ? result.data : undefined;
  }

  names(path: Path): string[] {
    const mapping = this.peek(path);
    if (mapping === undefined) return [];
    if (!isMapping(mapping)) {
      this.reject(path, `${path.join('.')} must be a mapping: each name, a colon, then its settings.`);
      return [];
    }
    return Object.keys(mapping).filter((name) => {
      if (!NAME.test(name)) this.reject([...path, name], `"${name}" cannot be a name: it ${NAME_RULE}.`);
      return NAME.test(name);
    });
  }

  reject(path: Path, message: string): void {
    const sentence = /[.?]$/.test(message) ? message : `${message}.`;
    this.#mistakes.push({ file: this.#file, line: this.#document.lineOf(path), message: sentence });
  }

  warn(path: Path, message: string): void {
    this.warnings.push(`${this.#file}:${this.#document.lineOf(path)}: ${message}`);
  }

  locate(file: string): string {
    return resolve(dirname(this.#file), file);
  }

  file(path: Path, file: string): Buffer | undefined {
    return this.attempt(path, () => readUserFile(this.locate(file), MOST_NAMED_FILE_MIB));
  }

  attempt<Value>(path: Path, work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.reject(path, error.message);
      return undefined;
    }
  }

  /** Throws every mistake recorded so far, in the order of the file. With none, what was read is complete. */
  finish<Value>(value: Value | undefined): Value {
    const sorted = this.#mistakes.toSorted((a, b) => a.line - b.line);
    const lines = [...new Set(sorted.map(({ file, line, message }) => `${file}:${line}: ${message}`))];
    if (lines.length > MOST_SHOWN) lines.splice(MOST_SHOWN, Infinity, `... and ${lines.length - MOST_SHOWN} more.`);
    if (lines.length > 0) throw new InputError(lines.join('\n'));
    return value as Value;
  }

  /** A copy with its references replaced. Only what is read is expanded, so `export` needs no broker password. */
  #expand(value: unknown, path: Path, unresolved: Set<string>): unknown {
    if (path.length > MOST_DEPTH) {
      throw new InputError(
        `${this.#file}:${this.#document.lineOf(path)}: This nests deeper than ${MOST_DEPTH} levels.`,
      );
    }
    if (Array.isArray(value)) return value.map((item, index) => this.#expand(item, [...path, index], unresolved));
    if (isMapping(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, this.#expand(item, [...path, key], unresolved)]),
      );
    }
    if (typeof value !== 'string' || !value.includes('${')) return value;
    const expanded = this.attempt(path, () => expandReferences(value, (file) => this.locate(file)));
    if (expanded === undefined) unresolved.add(path.join('.'));
    return expanded ?? value;
  }

  /** YAML guesses types from looks. Where the schema wants another and the meaning is plain, gives it that. */
  #mendType(box: { value: unknown }, path: Path, issue: z.core.$ZodIssue): boolean {
    if (issue.code !== 'invalid_type') return false;
    const inBox = ['value', ...(issue.path as Path)];
    const value = valueAt(box, inBox);
    if (value === undefined || typeof value === 'object') return false;

    let mended: unknown;
    if (issue.expected === 'string') mended = this.#document.typedAt([...path, ...(issue.path as Path)]);
    if (issue.expected === 'boolean') mended = BOOLEANS.get(String(value).toLowerCase());
    if (issue.expected === 'array') mended = [value];
    if (issue.expected === 'number' && /^-?\d+(\.\d+)?$/.test(String(value))) mended = Number(value);
    if (mended === undefined) return false;
    (valueAt(box, inBox.slice(0, -1)) as Mapping)[inBox[inBox.length - 1]] = mended;
    return true;
  }
}
