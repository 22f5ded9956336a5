import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../foundation/errors.ts';
import { readUserFile, systemReason } from '../../../foundation/files.ts';
import { counted } from '../../cli/output.ts';
import { stampIn, stampLine } from '../../config/settings.ts';
import { installedFile } from '../../updates/local-edit.ts';
import { changeRecord, ledgerOf } from './ledger.ts';
import { type RenderOptions, renderConfigs } from './render.ts';

/** Writes ID.yaml for each site, or nothing if any has a mistake. Returns a sentence. */
export async function writeConfigs(options: RenderOptions & { readonly out: string }): Promise<string> {
  const { out, template } = options;
  const configs = (await renderConfigs(options)).map((config) => ({ ...config, path: join(out, `${config.id}.yaml`) }));
  for (const { id, path } of configs.filter(({ path }) => existsSync(path))) {
    if (stampIn(readUserFile(path, 4).toString()) !== installedFile(path, id).fingerprint)
      throw new InputError(`${path} was written or edited by hand. Move it away, or choose another --out.`);
  }
  for (const { id, path, text, fingerprint } of configs) {
    try {
      mkdirSync(out, { recursive: true });
      writeFileSync(path, stampLine(fingerprint) + text, { mode: 0o640 });
    } catch (error) {
      throw new InputError(`Cannot write ${path}: ${systemReason(error)}.`);
    }
    changeRecord(template, id, ({ rendered }) => {
      // Moves it to the end.
      delete rendered[fingerprint];
      rendered[fingerprint] = text;
    });
  }
  return `Wrote ${counted(configs.length, 'configuration')} to ${out}, and noted that in ${ledgerOf(template)}.`;
}
