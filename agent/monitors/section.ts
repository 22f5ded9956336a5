import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { KIND_NAMES, kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel } from '../../models/model-file.ts';
import { ruleModel, withGate } from '../../models/pipeline/train.ts';
import { PRIORITIES, type Priority } from '../alarms/event.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import type { PollingConfig } from '../polling/section.ts';
import { doubtsAboutInputs } from './input-doubts.ts';

export const monitorSchema = z.strictObject({
  inputs: z.array(z.string()).min(1).describe("The points to watch, as `device.point`, in the model's column order."),
  kind: choice(KIND_NAMES as [string, ...string[]])
    .optional()
    .describe('The detector. Give this or `model`.'),
  model: z.string().min(1).optional().describe('A model file from `picket train`.'),
  when: z.string().optional().describe('A point that is non-zero while the machine runs. Otherwise nothing is judged.'),
  priority: choice(PRIORITIES).default('medium').describe("The priority of this monitor's alarms."),
});

type MonitorKeys = z.infer<typeof monitorSchema>;

export interface MonitorConfig {
  readonly name: string;
  readonly inputs: readonly string[];
  readonly when?: string;
  readonly priority: Priority;
  readonly model: Model;
}

/** Looks at the file's own text, so that a wrong point is reported along with the monitor's other mistakes. */
function checkPoints(source: ConfigSource, path: Path, pointNames: readonly string[]): void {
  const check = (at: Path): void => {
    const point = source.peek(at);
    if (typeof point !== 'string' || pointNames.includes(point)) return;
    const onSomeDevice = pointNames.filter((name) => name.endsWith(`.${point}`));
    const advice = onSomeDevice.length === 1 ? `Did you mean "${onSomeDevice[0]}"?` : suggest(point, pointNames);
    source.reject(at, `monitor "${path[1]}" uses point "${point}", which is not defined. ${advice}`);
  };
  const inputs = source.peek([...path, 'inputs']);
  if (Array.isArray(inputs)) for (const index of inputs.keys()) check([...path, 'inputs', index]);
  else check([...path, 'inputs']);
  check([...path, 'when']);
}

function slowestPoll(inputs: readonly string[], polling: PollingConfig): Milliseconds {
  const devices = polling.devices.filter(({ name }) => inputs.some((point) => point.startsWith(`${name}.`)));
  return devices.length > 0 ? Math.max(...devices.map(({ every }) => every)) : SECOND;
}

function readPretrained(
  source: ConfigSource,
  path: Path,
  polling: PollingConfig,
): (MonitorKeys & { built: Model }) | undefined {
  const keys = source.read(path, monitorSchema);
  if (!keys?.model) return undefined;
  const { model: file, kind, inputs, when } = keys;
  const bytes = source.file([...path, 'model'], file);
  const model = bytes && source.attempt([...path, 'model'], () => decodeModel(bytes, file));
  if (!model) return undefined;

  const reject = (key: string, message: string): void =>
    source.reject([...path, key], `monitor "${path[1]}" ${message}`);
  if (kind && kind !== model.kind)
    reject('kind', `says "${kind}", but ${file} holds a ${model.kind} model. Remove "kind".`);
  if (inputs.length !== model.inputs.length) {
    reject(
      'inputs',
      `has ${inputs.length} inputs, but ${file} takes ${model.inputs.length}: ${model.inputs.join(', ')}.`,
    );
  }
  if (model.gate && !when) {
    reject('model', `needs "when": ${file} was trained only while "${model.gate.column}" was on. Name that point.`);
  }
  for (const doubt of doubtsAboutInputs(model, inputs, polling.devices))
    source.warn([...path, 'inputs'], `monitor "${path[1]}" ${doubt}`);
  return { ...keys, built: when ? withGate(model, when) : model };
}

function readRule(
  source: ConfigSource,
  path: Path,
  polling: PollingConfig,
): (MonitorKeys & { built: Model }) | undefined {
  const typedKind = source.read([...path, 'kind'], monitorSchema.shape.kind);
  if (!typedKind) return undefined;
  const kind = kindNamed(typedKind);
  if (kind.learns) {
    const advice = `Run "picket train DATA --kind ${typedKind} --out FILE", then give "model: FILE" here`;
    source.reject([...path, 'kind'], `monitor "${path[1]}" is of a kind that learns from data. ${advice}.`);
    return undefined;
  }
  const keys = source.read(path, monitorSchema.extend(kind.settings.shape)) as MonitorKeys | undefined;
  if (!keys) return undefined;
  const settings = Object.fromEntries(Object.entries(keys).filter(([key]) => key in kind.settings.shape));
  const options = { every: slowestPoll(keys.inputs, polling), gate: keys.when };
  const built = source.attempt(path, () => ruleModel(typedKind, settings, keys.inputs, options));
  return built && { ...keys, built };
}

export function readMonitors(source: ConfigSource, polling: PollingConfig): MonitorConfig[] {
  return source.names(['monitors']).flatMap((name) => {
    const path = ['monitors', name];
    checkPoints(source, path, polling.pointNames);
    const hasKey = (key: string): boolean => source.peek([...path, key]) !== undefined;
    if (!hasKey('model') && !hasKey('kind')) {
      source.reject(path, `monitor "${name}" needs a "kind", such as limit or state, or a "model" file.`);
      return [];
    }
    const read = hasKey('model') ? readPretrained(source, path, polling) : readRule(source, path, polling);
    return read ? { name, inputs: read.inputs, when: read.when, priority: read.priority, model: read.built } : [];
  });
}
