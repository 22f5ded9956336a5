import { dirname, resolve } from 'node:path';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { readGateway } from '../config/gateway.ts';
import { readPoints } from '../config/points.ts';
import { ReleasedSource } from '../config/released-source.ts';
import { modelInUse } from '../learning/learnt-files.ts';
import { readMonitors } from '../monitors/section.ts';
import { releasedFor } from '../updates/overview.ts';
import { isWell } from '../wet-well/section.ts';
import type { Subject } from './replay-subject.ts';

/** Reads only the sections that a replay needs, because the uplinks' secrets are not at hand at a desk. */
export function loadMonitor(path: string, name: string): Subject {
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
