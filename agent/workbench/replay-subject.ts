import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel, MOST_MODEL_BYTES } from '../../models/model-file.ts';
import type { InputLabel } from '../../models/pipeline/contract.ts';
import { shippedModel } from '../shipped-models.ts';

export interface SubjectOptions {
  readonly model?: string;
  readonly monitor?: string;
  readonly config?: string;
}

/** What a file is replayed through. */
export interface Subject {
  readonly model: Model;
  /** What the columns are expected to be called. */
  readonly inputs: readonly InputLabel[];
  /** The files that it came from. */
  readonly paths: readonly string[];
}

export async function loadSubject({ model: modelPath, monitor: name, config }: SubjectOptions): Promise<Subject> {
  if (modelPath !== undefined && name === undefined && config === undefined) {
    const model = decodeModel(
      shippedModel(modelPath) ?? readUserFile(modelPath, MOST_MODEL_BYTES / 2 ** 20),
      modelPath,
    );
    return { model, inputs: model.inputs.map((input) => ({ name: input })), paths: [modelPath] };
  }
  if (modelPath !== undefined || name === undefined) {
    throw new InputError('Say what to replay: either --model MODEL, or -c FILE --monitor NAME.');
  }
  const { loadMonitor } = await import('./replay-monitor.ts');
  return loadMonitor(config ?? 'picket.yaml', name);
}
