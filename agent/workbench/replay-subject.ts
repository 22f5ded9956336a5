import { dirname, resolve } from 'node:path';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel, MOST_MODEL_BYTES } from '../../models/model-file.ts';
import type { InputLabel } from '../../models/pipeline/contract.ts';
import { readGateway } from '../config/gateway.ts';
import { readPoints } from '../config/points.ts';
import { ReleasedSource } from '../config/released-source.ts';
import { modelInUse } from '../learning/learnt-files.ts';
import { readMonitors } from '../monitors/section.ts';
import { shippedModel } from '../shipped-models.ts';
import { releasedFor } from '../updates/overview.ts';
import { isWell } from '../wet-well/section.ts';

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

export function loadSubject({ model: modelPath, monitor: name, config }: SubjectOptions): Subject {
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
  return loadMonitor(config ?? 'picket.yaml', name);
}

/** Reads only the sections that a replay needs, because the uplinks' secrets are not at hand at a desk. */
function loadMonitor(path: string, name: string): Subject {
  const source = new ReleasedSource(path, releasedFor(path) ?? { models: {} });
  if (isWell(source, name))
    throw new InputError(`Monitor "${name}" is a wet well, which has no model. Replay it with "picket detect".`);
  const { catalog } = readPoints(source);
  const gateway = readGateway(source);
  const monitors = source.finish(readMonitors(source, catalog));
  const monitor = monitors.find((candidate) => candidate.name === name);
  if (!monitor) {
    const names = monitors.map((other) => other.name);
    throw new InputError(`${path} has no monitor "${name}". ${suggest(name, names)}`);
  }
  const { dataDir } = source.finish(gateway);
  const { model, path: learntFile } = modelInUse(dataDir, monitor);
  if (!model) {
    throw new InputError(
      `Monitor "${name}" has no model in ${dataDir} yet. Let it finish learning, or copy its model from the gateway and use --model.`,
    );
  }
  const modelFile = source.peek(['monitors', name, 'model']);
  const givenFile = modelFile === undefined ? undefined : resolve(dirname(path), String(modelFile));
  return {
    model,
    inputs: monitor.inputs.map((point) => catalog.get(point)),
    paths: [path, givenFile, learntFile].filter((file) => file !== undefined),
  };
}
