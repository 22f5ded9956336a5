import { basename } from 'node:path';
import { readUserFile } from '../../foundation/files.ts';
import type { Handover } from '../updates/handover.ts';
import type { Path } from './source.ts';
import { readYamlDocument } from './yaml-document.ts';
import { YamlSource } from './yaml-source.ts';

type Released = Pick<Handover, 'config' | 'models'>;

/** A release's configuration stands in the installed file's place, and its models in place of files of the same name. */
export class ReleasedSource extends YamlSource {
  readonly #models: Released['models'];

  constructor(file: string, { config, models }: Released) {
    super(config ? readYamlDocument(`${file} (as released)`, readUserFile(config, 4)) : file);
    this.#models = models;
  }

  override file(path: Path, file: string): Buffer | undefined {
    const isReleased = path.at(-1) === 'model' && Object.hasOwn(this.#models, basename(file));
    return super.file(path, isReleased ? this.#models[basename(file)] : file);
  }
}
