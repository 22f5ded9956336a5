import { z } from 'zod';

type Property = z.core.JSONSchema.JSONSchema;

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: 'text',
  integer: 'whole number',
  boolean: '`true`, `false`',
  object: 'mapping',
  array: 'list',
};

const code = (value: unknown): string => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

function valuesOf(property: Property): string {
  if (property.typeName) return String(property.typeName);
  if (property.enum) return property.enum.map(code).join(', ');
  if (property.const !== undefined) return code(property.const);
  const options = property.anyOf ?? property.oneOf;
  if (options) return [...new Set(options.map(valuesOf))].filter(Boolean).join(' or ');
  return [property.type ?? []]
    .flat()
    .map((type) => TYPE_WORDS[type] ?? type)
    .join(' or ');
}

function rowsOf(object: Property, prefix: string): string[] {
  return Object.entries(object.properties as Record<string, Property>).flatMap(([key, property]) => {
    const fallback = property.default === undefined || property.properties ? '' : code(property.default);
    const cells = [
      code(prefix + key),
      valuesOf(property),
      object.required?.includes(key) ? 'required' : fallback,
      property.description ?? '',
    ];
    const row = `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
    if (property.properties) return [row, ...rowsOf(property, `${prefix}${key}.`)];
    const item = [property, ...(property.anyOf ?? [])].map(({ items }) => items as Property | undefined).find(Boolean);
    return item?.properties ? [row, ...rowsOf(item, `${prefix}${key}[].`)] : [row];
  });
}

/** A Markdown table of an object schema's keys, as users type them. */
export function keyTable(schema: z.ZodType): string {
  const described = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    // zod leaves out the default of a key that it transforms, such as a choice in any letter case.
    override({ zodSchema: { _zod }, jsonSchema }) {
      if (_zod.def.type === 'default') jsonSchema.default = _zod.def.defaultValue;
    },
  });
  const rows = rowsOf(described, '');
  return rows.length > 0 ? ['| Key | Value | Default | Meaning |', '|---|---|---|---|', ...rows].join('\n') : 'None.';
}
