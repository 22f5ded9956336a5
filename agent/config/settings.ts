// A configuration as a flat list of settings, in which comments, order, layout and line ends make no difference.
import { pbkdf2Sync } from 'node:crypto';
import { UPLINK_SCHEMAS } from '../uplinks/section.ts';
import { webSchema } from '../web/section.ts';
import type { Path } from './source.ts';
import { isMapping, valueAt } from './tree.ts';
import type { YamlDocument } from './yaml-document.ts';

/** Values as they were typed, by dotted path. A secret is `(secret#TAG)`, where the tag tells two apart. */
export type Settings = Readonly<Record<string, string>>;

export interface Summary {
  readonly settings: Settings;
  /** Of the settings that a release can replace, secrets included. */
  readonly fingerprint: string;
}

const MOST_DEPTH = 24;
/** Makes guessing a secret from a digest slow. */
const DIGEST_ROUNDS = 4096;
const SECRET_KEYS = ['password', 'secret', 'token', 'headers', 'body', 'url'];
const UPLINK_KEYS = Object.values(UPLINK_SCHEMAS).flatMap((schema) => Object.keys(schema.shape));

/** These always come from the installed file. */
export const isFixed = (setting: string): boolean => /^(updates(\.|$)|gateway\.(id|dataDir)$)/.test(setting);

/** 4.0 and 4 are one value. */
export const plainValue = (text: string): string => (/^-?\d+\.\d+$/.test(text) ? text.replace(/\.?0+$/, '') : text);

const digest = (text: string, gateway: string, bytes: number): string =>
  pbkdf2Sync(text, `picket ${gateway}`, DIGEST_ROUNDS, bytes, 'sha256').toString('hex');

function isSecret(path: Path, text: string): boolean {
  const isReference = /^\$\{[^}]+\}$/.test(text);
  const isBareAddress = /^\w+:\/\/[\w.-]+(:\d+)?\/?$/.test(text);
  const key = String(path[0] === 'uplinks' ? path[2] : path.at(-1));
  if (isReference || (key === 'url' && isBareAddress)) return false;
  // An unknown key may be a misspelt "password".
  const isUnknown =
    path[0] === 'uplinks'
      ? !UPLINK_KEYS.includes(key)
      : path[0] === 'web' && path.length > 1 && !Object.hasOwn(webSchema.shape, path[1]);
  return SECRET_KEYS.includes(key) || text.includes('-----BEGIN') || isUnknown;
}

export function summarise(document: YamlDocument, gateway: string): Summary {
  const settings: [string, string][] = [];
  const replaceable: string[] = [];
  const typed = (path: Path, value: unknown): string =>
    (typeof value === 'number' && document.typedAt(path)) || String(value);
  const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

  function visit(path: Path, value: unknown): void {
    const children = isNested(value) && path.length < MOST_DEPTH ? Object.entries(value) : [];
    if (isMapping(value) ? children.length > 0 : children.some(([, child]) => isNested(child))) {
      for (const [key, child] of children) visit([...path, key], child);
      return;
    }
    // A section with nothing in it says the same as none.
    if (path.length <= 1 && children.length === 0 && (value ?? undefined) !== false) return;
    const items = children.map(([index]) => typed([...path, index], valueAt(value, [index])));
    const text = Array.isArray(value) ? `[${items.join(', ')}]` : isMapping(value) ? '{}' : typed(path, value);
    const isHidden = isSecret(path, text);
    // In `{ password:abc }` the whole of it is one key, and in `{ password: a,bc }` the end of it is.
    const keys = isHidden && value === null ? path.with(-1, '?') : path;
    const setting = keys.map((key) => String(key).replace(/:.*/s, ':')).join('.');
    settings.push([setting, isHidden ? `(secret#${digest(text, gateway, 2)})` : text]);
    if (!isFixed(setting)) replaceable.push(JSON.stringify([path, isHidden ? text : plainValue(text)]));
  }
  visit([], document.data);
  return { settings: Object.fromEntries(settings), fingerprint: digest(replaceable.sort().join(), gateway, 8) };
}

/** The first line of a file from `fleet render`, by which a gateway knows that the file has been edited since. */
export const stampLine = (fingerprint: string): string =>
  `# Written by "picket fleet render". Settings: ${fingerprint}\n`;

export const stampIn = (text: string): string | undefined =>
  /# Written by "picket fleet render"\. Settings: ([0-9a-f]{16})/.exec(text)?.[1];
