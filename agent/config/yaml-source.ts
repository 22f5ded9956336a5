import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import { isStrayDecimals, wordIssue, wordUnknownKey } from './issue-wording.ts';
import { NAME, NAME_RULE } from './name.ts';
import { expandReferences, hasReference } from './references.ts';
import type { ConfigSource, Inheritance, Path } from './source.ts';
import { depthReached, isMapping, type Mapping, replacedAt, valueAt } from './tree.ts';
import { readYamlDocument, type YamlDocument } from './yaml-document.ts';

const MOST_DEPTH = 24;
const MOST_NAMED_FILE_MIB = 64;
const MOST_SHOWN = 100;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

export interface Findings {
  readonly mistakes: { readonly file: string; readonly line: number; readonly path: Path; readonly message: string }[];
  readonly warnings: string[];
  /** For checking another machine's file: a value with a reference in it is neither expanded nor judged. */
  readonly keepsReferences?: boolean;
}

export class YamlSource implements ConfigSource {
  readonly warnings: string[];
  readonly #document: YamlDocument;
  readonly #mistakes: Findings['mistakes'];
  readonly #findings: Findings;
  readonly #inheritance?: Inheritance;
  readonly #data: unknown;

  constructor(
    file: string | YamlDocument,
    findings: Findings = { mistakes: [], warnings: [] },
    inheritance?: Inheritance,
  ) {
    this.#document = typeof file === 'string' ? readYamlDocument(file) : file;
    this.#mistakes = findings.mistakes;
    this.#findings = findings;
    this.warnings = findings.warnings;
    this.#inheritance = inheritance;
    const { data } = this.#document;
    this.#data = inheritance ? replacedAt(data, inheritance.path, inheritance.merged) : data;
  }

  include(document: YamlDocument): ConfigSource {
    return new YamlSource(document, this.#findings);
  }

  inherit(inheritance: Inheritance): ConfigSource {
    return new YamlSource(this.#document, this.#findings, inheritance);
  }

  peek(path: Path): unknown {
    return valueAt(this.#data, path) ?? undefined;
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

    const issues = result.error?.issues ?? [];
    const hasStray = issues.some((issue) => issue.code === 'unrecognized_keys' && issue.keys.some(isStrayDecimals));
    for (const issue of issues) {
      const at = [...path, ...(issue.path as Path)];
      const subject = at.join('.') || 'The file';
      if (unresolved.has(subject)) continue;
      if (issue.code === 'unrecognized_keys') {
        for (const key of issue.keys) {
          const hasValue = this.peek([...at, key]) !== undefined;
          this.reject([...at, key], `${subject} ${wordUnknownKey(key, knownKeys.get(issue.keys) ?? [], hasValue)}`);
        }
      } else if (!(hasStray && this.#lostItsDecimals(at))) {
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
    this.#mistakes.push({ ...this.#placeOf(path), path, message: sentence });
  }

  warn(path: Path, message: string): void {
    const { file, line } = this.#placeOf(path);
    this.warnings.push(`${file}:${line}: ${message}`);
  }

  locate(file: string): string {
    return resolve(dirname(this.#document.file), file);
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
    const files = [...new Set([this.#document.file, ...this.#mistakes.map(({ file }) => file)])];
    const sorted = this.#mistakes.toSorted((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line);
    const lines = [...new Set(sorted.map(({ file, line, message }) => `${file}:${line}: ${message}`))];
    if (lines.length > MOST_SHOWN) lines.splice(MOST_SHOWN, Infinity, `... and ${lines.length - MOST_SHOWN} more.`);
    if (lines.length > 0) throw new InputError(lines.join('\n'));
    return value as Value;
  }

  /** The file that holds most of `path`, and the path in that file. */
  #originOf(path: Path): { document: YamlDocument; path: Path } {
    const own = { document: this.#document, path };
    if (!this.#inheritance?.path.every((step, depth) => step === path[depth])) return own;
    const { path: start, parent, parentPath } = this.#inheritance;
    const rest = path.slice(start.length);
    const ownDepth = depthReached(valueAt(this.#document.data, start), rest);
    const parentDepth = depthReached(valueAt(parent.data, parentPath), rest);
    return parentDepth > ownDepth ? { document: parent, path: [...parentPath, ...rest] } : own;
  }

  #placeOf(path: Path): { file: string; line: number } {
    const origin = this.#originOf(path);
    return { file: origin.document.file, line: origin.document.lineOf(origin.path) };
  }

  /** Whether this is the 0 of `{ scale: 0,01 }`, which is not what the user meant and so is not worth a message. */
  #lostItsDecimals(path: Path): boolean {
    const siblings = this.peek(path.slice(0, -1));
    if (!Number.isInteger(this.peek(path)) || !isMapping(siblings)) return false;
    return Object.keys(siblings).some((key) => isStrayDecimals(key) && siblings[key] === null);
  }

  /** A copy with its references replaced. Only what is read is expanded, so `export` needs no broker password. */
  #expand(value: unknown, path: Path, unresolved: Set<string>): unknown {
    if (path.length > MOST_DEPTH) {
      const { file, line } = this.#placeOf(path);
      throw new InputError(`${file}:${line}: This nests deeper than ${MOST_DEPTH} levels.`);
    }
    if (Array.isArray(value)) return value.map((item, index) => this.#expand(item, [...path, index], unresolved));
    if (isMapping(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, this.#expand(item, [...path, key], unresolved)]),
      );
    }
    if (typeof value !== 'string' || !value.includes('${')) return value;
    const isKept = this.#findings.keepsReferences && hasReference(value);
    const expanded = isKept
      ? undefined
      : this.attempt(path, () => expandReferences(value, (file) => this.locate(file)));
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
    const origin = this.#originOf([...path, ...(issue.path as Path)]);
    if (issue.expected === 'string') mended = origin.document.typedAt(origin.path);
    if (issue.expected === 'boolean') mended = BOOLEANS.get(String(value).toLowerCase());
    if (issue.expected === 'array') mended = [value];
    if (issue.expected === 'number' && /^-?\d+(\.\d+)?$/.test(String(value))) mended = Number(value);
    if (mended === undefined) return false;
    (valueAt(box, inBox.slice(0, -1)) as Mapping)[inBox[inBox.length - 1]] = mended;
    return true;
  }
}
