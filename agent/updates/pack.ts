import { hash, type KeyObject } from 'node:crypto';
import { basename } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { formatBytes } from '../../foundation/byte-size.ts';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import { checkOutput, writeWhole } from '../workbench/output-file.ts';
import { readPrivateKey, readPublicKey } from './keys.ts';
import {
  FILE_NAME,
  type Manifest,
  MOST_PART_BYTES,
  PART_KINDS,
  type Part,
  RUNTIME,
  VERSION_PATTERN,
} from './manifest.ts';
import { signHead } from './release-head.ts';

export interface PartFiles {
  readonly binary?: string;
  readonly bundle?: string;
  readonly config?: string;
  readonly model?: readonly string[];
}

export interface PackOptions extends PartFiles {
  readonly key: string;
  readonly version: string;
  readonly out: string;
  readonly gateway?: readonly string[];
  readonly trust?: readonly string[];
  readonly revoke?: readonly string[];
}

/** Compressed once, however many releases it goes into. */
export interface PackedPart {
  readonly part: Part;
  readonly packed: Buffer;
  readonly arch?: string;
  readonly runtime?: string;
}

export type Addressing = Pick<Manifest, 'version'> &
  Partial<Pick<Manifest, 'gateways' | 'trust' | 'revoke' | 'installedConfig'>>;

const FILE_NAMES = { binary: 'picket', bundle: 'picket.cjs', config: 'picket.yaml' } as const;
const ELF_MACHINES: Readonly<Record<number, string>> = { 62: 'x64', 183: 'arm64' };
/** The best compression would take minutes on an executable. */
const LARGEST_FOR_BEST = 8e6;

function architectureOf(path: string, bytes: Buffer): string {
  if (bytes.subarray(0, 2).toString() === '#!') return 'any';
  const isElf = bytes.length > 20 && bytes.subarray(1, 4).toString() === 'ELF';
  const arch = isElf ? ELF_MACHINES[bytes.readUInt16LE(18)] : undefined;
  if (!arch) throw new InputError(`${path} is not a Linux executable for x64 or arm64. For picket.cjs, use --bundle.`);
  return arch;
}

function runtimeIn(code: Buffer): string | undefined {
  const mark = code.indexOf('/* Picket runtime: node ');
  return /^\/\* Picket runtime: (node \d[^*]+) \*\//.exec(code.subarray(mark, mark + 200).toString())?.[1];
}

/** `path` names a model, and any part in messages. */
export function packPart(kind: Part['kind'], bytes: Buffer, path = ''): PackedPart {
  const arch = kind === 'binary' ? architectureOf(path, bytes) : undefined;
  const runtime = kind === 'binary' || kind === 'bundle' ? runtimeIn(bytes) : undefined;
  const params = { [constants.BROTLI_PARAM_QUALITY]: bytes.length > LARGEST_FOR_BEST ? 5 : 11 };
  const packed = brotliCompressSync(bytes, { params });
  const part = {
    kind,
    name: kind === 'model' ? basename(path) : FILE_NAMES[kind],
    size: bytes.length,
    sha256: hash('sha256', bytes),
    packedSize: packed.length,
    packedSha256: hash('sha256', packed),
  };
  return { part, packed, arch, runtime };
}

const listed = (files: PartFiles): { kind: Part['kind']; path: string }[] =>
  PART_KINDS.flatMap((kind) => [files[kind] ?? []].flat().map((path) => ({ kind, path })));

/** Reads the files and runs none of them. */
export function packFiles(files: PartFiles): PackedPart[] {
  const models = new Set<string>();
  return listed(files).map(({ kind, path }) => {
    if (kind === 'model') {
      if (!FILE_NAME.test(basename(path)) || models.has(basename(path)))
        throw new InputError(`${path}: each model needs a plain file name of its own.`);
      models.add(basename(path));
    }
    return packPart(kind, readUserFile(path, Math.floor(MOST_PART_BYTES[kind] / 2 ** 20)), path);
  });
}

export function checkVersion(version: string): void {
  if (!VERSION_PATTERN.test(version))
    throw new InputError(`--version "${version}" must be three numbers, such as 1.4.0.`);
}

/** The bytes of a release file. */
export function signRelease(parts: readonly PackedPart[], addressing: Addressing, key: KeyObject): Buffer {
  const { version, gateways, trust = [], revoke = [], installedConfig } = addressing;
  checkVersion(version);
  const arch = parts.find((part) => part.arch)?.arch ?? 'any';
  const runtime = parts.findLast((part) => part.runtime)?.runtime ?? RUNTIME;
  const manifest = { version, arch, runtime, gateways, trust, revoke, installedConfig };
  const head = signHead({ ...manifest, parts: parts.map(({ part }) => part) }, key);
  return Buffer.concat([head, ...parts.map(({ packed }) => packed)]);
}

/** Returns a sentence about what was written. */
export async function packRelease(options: PackOptions): Promise<string> {
  const { version, out, trust = [], revoke = [] } = options;
  checkVersion(version);
  const key = readPrivateKey(options.key);
  const files = listed(options);
  if (files.length + trust.length + revoke.length === 0) {
    throw new InputError('Give something to release: --binary, --bundle, --config, --model, --trust or --revoke.');
  }
  checkOutput('--out', out, [options.key, ...files.map(({ path }) => path)]);
  const keys = { trust: trust.map(readPublicKey), revoke: revoke.map(readPublicKey) };
  const gateways = options.gateway && [...options.gateway];
  const release = signRelease(packFiles(options), { version, gateways, ...keys }, key);
  await writeWhole(out, release);
  return `Wrote ${out}: release ${version}, ${formatBytes(release.length)}, for ${gateways?.join(', ') ?? 'every gateway'}.`;
}
