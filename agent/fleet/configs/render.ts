import { resolve } from 'node:path';
import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { type Summary, summarise } from '../../config/settings.ts';
import { valueAt } from '../../config/tree.ts';
import { readYamlDocument } from '../../config/yaml-document.ts';
import { checkPatterns, matchesSites } from '../office/site-patterns.ts';
import { decimalMarks } from './cell-meaning.ts';
import { checkAtOffice } from './office-check.ts';
import { fillTemplate, type Mistake, readTemplate } from './template.ts';
import { columnKey, readValues, type Values } from './values.ts';
import { listed } from './wording.ts';

const MOST_SHOWN = 40;

export interface RenderOptions {
  readonly template: string;
  readonly values: string;
  readonly sheet?: string;
  /** Patterns from `--sites`. Default: every row. */
  readonly sites?: readonly string[];
  /** Model files in the same release. */
  readonly model?: readonly string[];
}

export interface SiteConfig extends Summary {
  readonly id: string;
  readonly text: string;
}

/** A column that is missing is a mistake even where there is a default, or a slip in its name would reset every site. */
function checkColumns({ document, placeholders }: ReturnType<typeof readTemplate>, values: Values): void {
  const lines = placeholders
    .filter(({ name }) => !values.rows[0].cells.has(columnKey(name)))
    .map(
      ({ name, line }) =>
        `${document.file}:${line}: ${values.file} has no column "${name}". ${suggest(name, values.columns)}`,
    );
  if (lines.length > 0) throw new InputError(lines.join('\n'));
}

/** Each chosen site's configuration, checked. Throws one InputError with the mistakes of all of them. */
export async function renderConfigs(options: RenderOptions): Promise<SiteConfig[]> {
  const template = readTemplate(options.template);
  const keys = [...new Set(template.placeholders.map(({ name }) => columnKey(name)))];
  const values = await readValues(options.values, keys, options.sheet);
  checkColumns(template, values);
  const ids = values.rows.map(({ id }) => id);
  checkPatterns('--sites', options.sites, ids, values.file);
  const marks = decimalMarks(values, keys);
  const models = (options.model ?? []).map((model) => resolve(model));

  const sitesByMistake = new Map<string, { sites: Set<string>; firstCells: string }>();
  const configs: SiteConfig[] = [];
  for (const row of values.rows.filter(({ id }) => matchesSites(options.sites, id))) {
    const { text, cells, mistakes } = fillTemplate(template, row, marks);
    const record = ({ path, message, file, line }: Mistake & { file?: string; line?: number }): void => {
      const at = path.join('.');
      const isInProfile = file !== undefined && file !== options.template;
      const place = isInProfile ? `${file}:${line}` : `${options.template}:${template.document.lineOf(path)}`;
      // A mistake in a whole monitor, such as limits the wrong way round, may come from any of its cells.
      const used = [...cells].filter(([other]) => !isInProfile && path.length > 1 && `${other}.`.startsWith(`${at}.`));
      const places = new Set(used.flatMap(([, some]) => some.map((cell) => cell.place)));
      const mistake = `${place}: ${message}`;
      const found = sitesByMistake.get(mistake) ?? { sites: new Set(), firstCells: [...places].slice(0, 4).join('; ') };
      sitesByMistake.set(mistake, found);
      found.sites.add(row.id);
    };
    mistakes.forEach(record);
    if (mistakes.length > 0) continue;
    const document = readYamlDocument(options.template, Buffer.from(text));
    checkAtOffice(document, models).forEach(record);
    const path = ['gateway', 'id'];
    if ((document.typedAt(path) ?? valueAt(document.data, path)) !== row.id)
      record({ path, message: 'gateway.id must be the id in the row. Write "id: <<id>>".' });
    configs.push({ id: row.id, text, ...summarise(document, row.id) });
  }
  const lines = [...sitesByMistake].map(([mistake, { sites, firstCells }]) => {
    const source = firstCells && ` (${sites.size > 1 ? 'first at ' : ''}${firstCells})`;
    return `${listed([...sites], 3)}: ${mistake}${source}`;
  });
  if (lines.length > MOST_SHOWN) lines.splice(MOST_SHOWN, Infinity, `... and ${lines.length - MOST_SHOWN} more.`);
  if (lines.length > 0) throw new InputError(lines.join('\n'));
  return configs;
}
