import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import { SECOND } from '../../foundation/duration.ts';
import { InputError, withSubject } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { KIND_NAMES, kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel } from '../../models/model-file.ts';
import { ruleModel, withGate } from '../../models/pipeline/train.ts';
import { PRIORITIES, type Priority } from '../alarms/event.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import { gatePoint } from '../derived/section.ts';
import type { PointCatalog } from '../polling/point-catalog.ts';
import { doubtsAboutInputs } from './input-doubts.ts';

export const monitorSchema = z.strictObject({
  inputs: z.array(z.string()).min(1).describe("The points to watch, as `device.point`, in the model's column order."),
  kind: choice(KIND_NAMES as [string, ...string[]])
    .optional()
    .describe('The detector. Give this or `model`.'),
  model: z.string().min(1).optional().describe('A model file from `picket train`.'),
  when: z
    .string()
    .optional()
    .describe('A point or expression that is non-zero while the machine runs. Otherwise nothing is judged.'),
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

/** One monitor's place in the file. */
interface Entry {
  readonly source: ConfigSource;
  readonly catalog: PointCatalog;
  readonly path: Path;
  /** `monitor "NAME"` */
  readonly subject: string;
  readonly gate?: string;
}

type Reading = (MonitorKeys & { built: Model }) | undefined;

/** Looks at the file's own text, so that a wrong point is reported along with the monitor's other mistakes. */
function checkPoints({ source, catalog, path, subject, gate }: Entry): void {
  const check = (at: Path, point = source.peek(at)): void => {
    if (typeof point !== 'string' || catalog.names.has(point)) return;
    const names = [...catalog.names];
    const onSomeDevice = names.filter((name) => name.endsWith(`.${point}`));
    const advice = onSomeDevice.length === 1 ? `Did you mean "${onSomeDevice[0]}"?` : suggest(point, names);
    source.reject(at, `${subject} uses point "${point}", which is not defined. ${advice}`);
  };
  const inputs = source.peek([...path, 'inputs']);
  if (Array.isArray(inputs)) for (const index of inputs.keys()) check([...path, 'inputs', index]);
  else check([...path, 'inputs']);
  check([...path, 'when'], gate);
}

function readPretrained({ source, catalog, path, subject, gate }: Entry): Reading {
  const keys = source.read(path, monitorSchema);
  if (!keys?.model) return undefined;
  const { model: file, kind, inputs } = keys;
  const bytes = source.file([...path, 'model'], file);
  const model = bytes && source.attempt([...path, 'model'], () => decodeModel(bytes, file));
  if (!model) return undefined;

  const reject = (key: string, message: string): void => source.reject([...path, key], `${subject} ${message}`);
  if (kind && kind !== model.kind) {
    reject('kind', `says "${kind}", but ${file} holds a ${model.kind} model. Remove "kind".`);
  }
  if (inputs.length !== model.inputs.length) {
    const taken = `${model.inputs.length}: ${model.inputs.join(', ')}`;
    reject('inputs', `has ${inputs.length} inputs, but ${file} takes ${taken}.`);
  }
  if (model.gate && !gate) {
    reject('model', `needs "when": ${file} was trained only while "${model.gate.column}" was on. Name that point.`);
  }
  for (const doubt of doubtsAboutInputs(model, inputs, catalog))
    source.warn([...path, 'inputs'], `${subject} ${doubt}`);
  return { ...keys, built: gate ? withGate(model, gate) : model };
}

/** `is: tripped` becomes the number that the inputs call so. */
function numberOfState(state: string, inputs: readonly string[], catalog: PointCatalog): number {
  const values = new Set(inputs.map((input) => catalog.stateValue(input, state)));
  if (values.size > 1) throw new InputError(`has inputs that number "${state}" differently. Give each a monitor.`);
  return [...values][0] || 0;
}

function readRule({ source, catalog, path, subject, gate }: Entry): Reading {
  const typedKind = source.read([...path, 'kind'], monitorSchema.shape.kind);
  if (!typedKind) return undefined;
  const kind = kindNamed(typedKind);
  if (kind.learns) {
    const advice = `Run "picket train DATA --kind ${typedKind} --out FILE", then give "model: FILE" here`;
    source.reject([...path, 'kind'], `${subject} is of a kind that learns from data. ${advice}.`);
    return undefined;
  }
  const namesState = typedKind === 'state' && typeof source.peek([...path, 'is']) === 'string';
  const schema = monitorSchema.extend({ ...kind.settings.shape, ...(namesState && { is: z.string() }) });
  const keys = source.read(path, schema) as MonitorKeys | undefined;
  if (!keys) return undefined;
  const settings: Record<string, unknown> = Object.fromEntries(
    Object.entries(keys).filter(([key]) => key in kind.settings.shape),
  );
  const every = Math.max(...keys.inputs.map((input) => catalog.find(input)?.every ?? SECOND));
  const built = source.attempt(path, () => {
    if (namesState) settings.is = withSubject(subject, () => numberOfState(String(settings.is), keys.inputs, catalog));
    return ruleModel(typedKind, settings, keys.inputs, { every, gate });
  });
  return built && { ...keys, built };
}

export function readMonitors(source: ConfigSource, catalog: PointCatalog): MonitorConfig[] {
  return source.names(['monitors']).flatMap((name) => {
    const path = ['monitors', name];
    const peek = (key: string): unknown => source.peek([...path, key]);
    const when = peek('when');
    const gate = when === undefined ? undefined : gatePoint(name, String(when));
    const entry = { source, catalog, path, subject: `monitor "${name}"`, gate };
    checkPoints(entry);
    if (peek('model') === undefined && peek('kind') === undefined) {
      source.reject(path, `${entry.subject} needs a "kind", such as limit or state, or a "model" file.`);
      return [];
    }
    const read = peek('model') === undefined ? readRule(entry) : readPretrained(entry);
    return read ? { name, inputs: read.inputs, when: gate, priority: read.priority, model: read.built } : [];
  });
}
