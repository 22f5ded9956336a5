import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { formatBytes } from '../../foundation/byte-size.ts';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import { checkOutput, writeWhole } from '../workbench/output-file.ts';
import { readPrivateKey, readPublicKey } from './keys.ts';
import { FILE_NAME, MOST_PART_BYTES, PART_KINDS, type Part, RUNTIME, VERSION_PATTERN } from './manifest.ts';
import { signHead } from './release-head.ts';

export interface PackOptions {
  readonly key: string;
  readonly version: string;
  readonly out: string;
  readonly binary?: string;
  readonly bundle?: string;
  readonly config?: string;
  readonly model?: readonly string[];
  readonly gateway?: readonly string[];
  readonly trust?: readonly string[];
  readonly revoke?: readonly string[];
}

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

/** Reads the files and runs none of them. Returns a sentence about what was written. */
export async function packRelease(options: PackOptions): Promise<string> {
  const { version, out, trust = [], revoke = [] } = options;
  if (!VERSION_PATTERN.test(version))
    throw new InputError(`--version "${version}" must be three numbers, such as 1.4.0.`);
  const key = readPrivateKey(options.key);
  const files = PART_KINDS.flatMap((kind) => [options[kind] ?? []].flat().map((path) => ({ kind, path })));
  if (files.length + trust.length + revoke.length === 0) {
    throw new InputError('Give something to release: --binary, --bundle, --config, --model, --trust or --revoke.');
  }
  checkOutput('--out', out, [options.key, ...files.map(({ path }) => path)]);

  let arch = 'any';
  let runtime = RUNTIME;
  const parts: Part[] = [];
  const streams = files.map(({ kind, path }) => {
    const name = kind === 'model' ? basename(path) : FILE_NAMES[kind];
    if (!FILE_NAME.test(name) || parts.some((part) => part.kind === kind && part.name === name)) {
      throw new InputError(`${path}: each model needs a plain file name of its own.`);
    }
    const bytes = readUserFile(path, Math.floor(MOST_PART_BYTES[kind] / 2 ** 20));
    if (kind === 'binary') arch = architectureOf(path, bytes);
    if (kind === 'binary' || kind === 'bundle') {
      const mark = bytes.indexOf('/* Picket runtime: node ');
      runtime =
        /^\/\* Picket runtime: (node \d[^*]+) \*\//.exec(bytes.subarray(mark, mark + 200).toString())?.[1] ?? runtime;
    }
    const params = { [constants.BROTLI_PARAM_QUALITY]: bytes.length > LARGEST_FOR_BEST ? 5 : 11 };
    const packed = brotliCompressSync(bytes, { params });
    parts.push({
      kind,
      name,
      size: bytes.length,
      sha256: hash('sha256', bytes),
      packedSize: packed.length,
      packedSha256: hash('sha256', packed),
    });
    return packed;
  });
  const keys = { trust: trust.map(readPublicKey), revoke: revoke.map(readPublicKey) };
  const gateways = options.gateway && [...options.gateway];
  const release = Buffer.concat([signHead({ version, arch, runtime, gateways, ...keys, parts }, key), ...streams]);
  await writeWhole(out, release);
  return `Wrote ${out}: release ${version}, ${formatBytes(release.length)}, for ${gateways?.join(', ') ?? 'every gateway'}.`;
}
