import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  type YAMLError,
} from 'yaml';
import { InputError, messageOf } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import type { Path } from './source.ts';

const MOST_MIB = 4;
const MOST_ALIASES = 20_000;
const MOST_SYNTAX_ERRORS = 10;
const KNOWN_TAG = /^tag:yaml.org,2002:(str|int|float|bool|null)$/;

/** A parsed YAML file that remembers where each value stood. */
export interface YamlDocument {
  /** As messages name it. */
  readonly file: string;
  readonly data: unknown;
  /** The line of `path`, or of its nearest parent that exists. */
  lineOf(path: Path): number;
  /** A scalar as it was typed: `007` where the value is 7. */
  typedAt(path: Path): string | undefined;
}

function wordSyntaxError(error: YAMLError, line: string): string {
  if (error.code === 'TAB_AS_INDENT') return 'This line is indented with a tab. Use spaces.';
  if (error.code === 'DUPLICATE_KEY') return 'This key is given twice. Remove or rename one.';
  if (error.code === 'MULTIPLE_DOCS') return 'A second document starts here. Remove the "---".';
  if (/:\s+\$\{/.test(line)) return `Put quotes around the \${...} reference on this line.`;
  // The library quotes the offending text after a colon, and that text may be a password.
  return `This is not valid YAML (${error.message.split(/: |\n/)[0]}). Check the indentation, brackets and quotes.`;
}

/** The node that each alias stands for. */
type Targets = ReadonlyMap<unknown, unknown>;

/** One pass finds every alias's anchor, where the library searches the whole file for each. */
function survey(document: Document): { targets: Targets; strayTags: number[] } {
  const anchors = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  const strayTags: number[] = [];
  // The library's `visit` copies the path at each node, which slows a large site's start.
  function look(node: unknown): void {
    if (isAlias(node)) targets.set(node, anchors.get(node.source));
    else if (isNode(node) && node.anchor) anchors.set(node.anchor, node);
    if (isCollection(node)) node.items.forEach(look);
    else if (isPair(node)) [node.key, node.value].forEach(look);
    // YAML would drop the tag: `! pump.running` would read as `pump.running`, and `!secret` as empty text.
    else if (isScalar(node) && node.tag && !KNOWN_TAG.test(node.tag)) strayTags.push(node.range?.[0] ?? 0);
  }
  look(document.contents);
  return { targets, strayTags };
}

/** A mapping's own key, or else the first that `<<` merges into it. */
function pairOf(mapping: unknown, name: string, targets: Targets): Pair | undefined {
  if (!isMap(mapping)) return undefined;
  const named = (wanted: string): Pair | undefined =>
    mapping.items.find(({ key }) => isScalar(key) && key.source === wanted);
  const own = named(name);
  if (own) return own;
  const typed = named('<<')?.value;
  const merged = targets.get(typed) ?? typed;
  return (isSeq(merged) ? merged.items : [merged])
    .map((parent) => pairOf(targets.get(parent) ?? parent, name, targets))
    .find(Boolean);
}

function walk(document: Document, path: Path, targets: Targets): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isMap(node)) {
      const pair = pairOf(node, String(step), targets);
      if (pair && isScalar(pair.key)) offset = pair.key.range?.[0] ?? offset;
      node = pair?.value;
    } else {
      node = isSeq(node) ? node.items[Number(step)] : undefined;
      if (isScalar(node) || isMap(node)) offset = node.range?.[0] ?? offset;
    }
    node = targets.get(node) ?? node;
  }
  return { node, offset };
}

/** A start looks at its file several times, and parsing a large one takes longer than all the rest. */
let latest: WeakRef<YamlDocument & { readonly bytes: Buffer }> | undefined;

export function readYamlDocument(file: string, given?: Uint8Array): YamlDocument {
  if (given) return parse(file, given);
  const bytes = readUserFile(file, MOST_MIB);
  const known = latest?.deref();
  if (known?.file === file && known.bytes.equals(bytes)) return known;
  const document = { ...parse(file, bytes), bytes };
  latest = new WeakRef(document);
  return document;
}

function parse(file: string, bytes: Uint8Array): YamlDocument {
  // Text pasted from a manual or an email has no-break spaces, which look like spaces but are not so to YAML.
  const text = new TextDecoder().decode(bytes).replaceAll('\u00a0', ' ');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;

  if (text.includes('\0')) throw new InputError(`${file}:1: This is not UTF-8 text. Save the file as UTF-8.`);
  if (document.errors.length > 0) {
    const lines = text.split('\n');
    const firstOfEachLine = Map.groupBy(document.errors, (error) => lineAt(error.pos[0]));
    const messages = [...firstOfEachLine]
      .slice(0, MOST_SYNTAX_ERRORS)
      .map(([line, [error]]) => `${file}:${line}: ${wordSyntaxError(error, lines[line - 1] ?? '')}`);
    throw new InputError(messages.join('\n'));
  }

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (error) {
    throw new InputError(
      `${file}: ${messageOf(error).split(': ')[0]}. Put quotes around text that starts with * or &.`,
    );
  }
  const { targets, strayTags } = survey(document);
  if (strayTags.length > 0) {
    const advice = 'YAML drops a "!" at the start of a value. Remove it, or put quotes around the value.';
    throw new InputError(`${file}:${lineAt(strayTags[0])}: ${advice}`);
  }
  return {
    file,
    data,
    lineOf: (path) => lineAt(walk(document, path, targets).offset),
    typedAt(path) {
      const { node } = walk(document, path, targets);
      return isScalar(node) ? node.source : undefined;
    },
  };
}
