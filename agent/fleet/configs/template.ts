// Cells go into the scalars of the parsed template, never into its text, so none can add a key or a list item.
import { type Document, isMap, isScalar, isSeq, type Node, parseDocument, Scalar, visit } from 'yaml';
import { InputError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { plainValue } from '../../config/settings.ts';
import type { Path } from '../../config/source.ts';
import { readYamlDocument, type YamlDocument } from '../../config/yaml-document.ts';
import { isYes, withDecimalPoint } from './cell-meaning.ts';
import { type Cell, columnKey, type SiteRow } from './values.ts';

/** `<<column>>` or `<<column|default>>` */
const PLACEHOLDER = /<<([^<>|\n]+)(?:\|([^<>\n]*))?>>/g;
const WHOLE = new RegExp(`^${PLACEHOLDER.source}$`);
const CONDITION = new RegExp(`^(${PLACEHOLDER.source})\\s*(?:(!=|==?)\\s*(.*))?$`);
/** Numbers, truth values and simple words. `007` is none of them, and stays text. */
const UNQUOTED = /^(-?(0|[1-9]\d{0,14})(\.\d+)?(e[+-]?\d+)?|0x[\da-f]+|(?!null$)[a-z][\w.-]*)$/i;
/** What a gateway would replace: references, and a webhook's fields. */
const REPLACED = /\$?\$\{|\{\{/g;
const INSIDE_REPLACED = /(\$\{|\{\{)[^}]*$/;

export interface Template {
  readonly document: YamlDocument;
  /** Every scalar is text here, so that what the template says is written back as it was typed. */
  readonly tree: Document;
  readonly placeholders: readonly { readonly name: string; readonly line: number }[];
}

export interface Mistake {
  readonly path: Path;
  readonly message: string;
}

export interface Filled {
  readonly text: string;
  /** The cells that went into each value, by its dotted path. */
  readonly cells: ReadonlyMap<string, readonly Cell[]>;
  readonly mistakes: readonly Mistake[];
}

export function readTemplate(file: string, bytes: Uint8Array = readUserFile(file, 4)): Template {
  const document = readYamlDocument(file, bytes);
  const text = new TextDecoder().decode(bytes).replaceAll('\u00a0', ' ').replace(/\r\n/g, '\n');
  const tree = parseDocument(text, { schema: 'failsafe' });
  if (!isMap(tree.contents)) throw new InputError(`${file}:1: A template is a configuration with <<column>> in it.`);
  const placeholders: Template['placeholders'][number][] = [];
  visit(tree, {
    Scalar(role, { value, range }) {
      if (!/<<./.test(String(value))) return;
      const line = text.slice(0, range?.[0]).split('\n').length;
      if (role === 'key')
        throw new InputError(`${file}:${line}: A cell can fill a value, not a key. To leave a part out, use "onlyIf".`);
      if (/<<\p{L}/u.test(String(value).replace(PLACEHOLDER, '')))
        throw new InputError(`${file}:${line}: A "<<" is not closed. Write it like <<column>>.`);
      for (const [, name] of String(value).matchAll(PLACEHOLDER)) placeholders.push({ name: name.trim(), line });
    },
  });
  return { document, tree, placeholders };
}

export function fillTemplate(template: Template, row: SiteRow, marks: ReadonlySet<string>): Filled {
  const cells = new Map<string, Cell[]>();
  const mistakes: Mistake[] = [];

  function textOf(path: Path, name: string, fallback: string | undefined, isVerbatim: boolean): string {
    const cell = row.cells.get(columnKey(name)) as Cell;
    cells.set(path.join('.'), [...(cells.get(path.join('.')) ?? []), cell]);
    if (cell.text === '' && fallback !== undefined) return fallback.trim();
    if (cell.text === '') throw new InputError(`The cell is blank. Fill it, or give a default: <<${name}|VALUE>>.`);
    if (cell.text.includes('\ufffd')) throw new InputError('The cell is not UTF-8 text. Save the file as "CSV UTF-8".');
    if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(cell.text))
      throw new InputError('The cell holds a line break or a tab. Remove it.');
    if (/^#(N\/A|[A-Z/0]+[!?])$/.test(cell.text)) throw new InputError(`The cell holds the error ${cell.text}.`);
    return isVerbatim ? cell.text : withDecimalPoint(cell.text, marks);
  }

  function holds(condition: unknown, path: Path): boolean {
    const match = isScalar(condition) && CONDITION.exec(String(condition.value));
    if (!match) throw new InputError('Write "onlyIf: <<column>>", "<<column>> = text" or "<<column>> != text".');
    const [, , name, fallback = '', operator, other] = match;
    const text = textOf(path, name, fallback, false);
    if (!operator) return isYes(text);
    return (plainValue(text.toLowerCase()) === plainValue(other.toLowerCase())) === (operator !== '!=');
  }

  function fillScalar(node: Scalar, path: Path): boolean {
    const typed = String(node.value);
    if (typed.search(PLACEHOLDER) < 0) return true;
    const isWhole = WHOLE.test(typed);
    const isPlain = node.type === Scalar.PLAIN;
    const isJson = path.at(-1) === 'body' && /^\s*(\{\s*"|\[)/.test(typed);
    const value = typed.replace(PLACEHOLDER, (_all, name: string, fallback: string | undefined, offset: number) => {
      const text = textOf(path, name, fallback, isWhole && !isPlain);
      if (INSIDE_REPLACED.test(typed.slice(0, offset)) && !/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(text))
        throw new InputError('Inside a reference, a cell may hold only letters, digits, ".", "-" and "_".');
      return isJson ? JSON.stringify(text).slice(1, -1) : text;
    });
    const ownText = typed.replace(PLACEHOLDER, (_all, name: string, fallback = '') =>
      row.cells.get(columnKey(name))?.text ? 'x' : fallback,
    );
    if (String(value.match(REPLACED)) !== String(ownText.match(REPLACED)))
      throw new InputError('A cell cannot hold a reference or a {{field}}. Write that in the template.');
    const isId = isWhole && row.cells.get('id') === cells.get(path.join('.'))?.[0];
    const isUnquoted = isPlain && UNQUOTED.test(value) && !(isId && /^(\d|true$|false$)/i.test(value));
    Object.assign(node, { value, type: isUnquoted ? Scalar.PLAIN : Scalar.QUOTE_DOUBLE });
    return !(isWhole && isPlain && value === '');
  }

  /** False where the node is left out at this site. */
  function fill(node: unknown, path: Path): boolean {
    let at = path;
    try {
      if (isScalar(node)) return fillScalar(node, path);
      if (isSeq(node)) node.items = node.items.filter((item, index) => fill(item, [...path, index]));
      if (!isMap(node)) return true;
      at = [...path, 'onlyIf'];
      if (node.has('onlyIf') && !holds(node.get('onlyIf', true), at)) return false;
      node.delete('onlyIf');
      node.items = node.items.filter(({ key, value }) => fill(value, [...path, String(key)]));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      mistakes.push({ path: at, message: error.message });
    }
    return true;
  }

  const tree = template.tree.clone();
  if (!fill(tree.contents, []))
    mistakes.push({ path: ['onlyIf'], message: '"onlyIf" cannot leave out the whole file.' });
  if (isMap(tree.get('gateway') ?? tree.createNode({})) && !tree.hasIn(['gateway', 'id']))
    tree.setIn(['gateway', 'id'], Object.assign(new Scalar(row.id), { type: Scalar.QUOTE_DOUBLE }) as Node);
  visit(tree, {
    Alias(_role, alias) {
      const message = `*${alias.source} refers to a part that is left out here. Put &${alias.source} on one that stays.`;
      if (!alias.resolve(tree)) mistakes.push({ path: [], message });
    },
  });
  return {
    text: mistakes.length > 0 ? '' : tree.toString({ lineWidth: 0, doubleQuotedAsJSON: true }),
    cells,
    mistakes,
  };
}
