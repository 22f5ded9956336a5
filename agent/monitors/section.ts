import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import { SECOND } from '../../foundation/duration.ts';
import { InputError, withSubject } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Kind, LearningKind, RuleKind } from '../../models/detectors/detector.ts';
import { KIND_NAMES, kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel, MOST_INPUTS } from '../../models/model-file.ts';
import { ruleModel, withGate } from '../../models/pipeline/train.ts';
import { parseSettings } from '../../models/pipeline/training-settings.ts';
import { voteKeys, voteOf } from '../../models/pipeline/vote-settings.ts';
import { PRIORITIES, type Priority } from '../alarms/event.ts';
import { NAME, NAME_RULE } from '../config/name.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import { gatePoint } from '../derived/section.ts';
import { type LearningPlan, learningKeys, planLearning } from '../learning/plan.ts';
import type { PointCatalog } from '../polling/point-catalog.ts';
import { shippedModel } from '../shipped-models.ts';
import { isWell, WET_WELL } from '../wet-well/section.ts';
import { doubtsAboutInputs } from './input-doubts.ts';

const ruleSchema = z.strictObject({
  inputs: z.array(z.string()).min(1).describe("The points to watch, as `device.point`, in the model's column order."),
  kind: choice([...KIND_NAMES, WET_WELL] as unknown as [string, ...string[]])
    .optional()
    .describe('The detector. Give this or `model`. With `learn` alone, it is `auto`.'),
  model: z
    .string()
    .min(1)
    .optional()
    .describe('A model file from `picket train`, or a shipped one such as `picket:level`.'),
  when: z
    .string()
    .optional()
    .describe('A point or expression that is non-zero while the machine runs. Otherwise nothing is judged.'),
  priority: choice(PRIORITIES).default('medium').describe("The priority of this monitor's alarms."),
  asset: z
    .string()
    .regex(NAME, NAME_RULE)
    .optional()
    .describe(
      'The machine or structure that it watches, for grouping and maintenance. If left out, the device of the first input.',
    ),
  shadow: z.boolean().default(false).describe('Records its alarms without paging anyone.'),
});

export const monitorSchema = ruleSchema.extend(learningKeys);

type MonitorKeys = z.infer<typeof monitorSchema>;

export interface MonitorConfig {
  readonly name: string;
  readonly inputs: readonly string[];
  readonly when?: string;
  readonly priority: Priority;
  readonly asset: string;
  readonly shadow: boolean;
  readonly kind: string;
  readonly isRule: boolean;
  /** A rule's, or a pretrained one. Models learnt on the gateway are in the data folder. */
  readonly model?: Model;
  /** Absent for a rule. */
  readonly learning?: LearningPlan;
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

type Reading = { keys: MonitorKeys; kind: Kind; model?: Model } | undefined;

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

/** A kind that learns takes the settings for training on the gateway too. */
function readKeys({ source, path }: Entry, kind: Kind | undefined): MonitorKeys | undefined {
  const schema = kind?.learns === false ? ruleSchema : monitorSchema.extend(kind?.settings.partial().shape ?? {});
  return source.read(path, schema) as MonitorKeys | undefined;
}

function readPretrained(entry: Entry): Reading {
  const { source, catalog, path, subject, gate } = entry;
  const file = source.read([...path, 'model'], monitorSchema.shape.model);
  if (!file) return undefined;
  const bytes = shippedModel(file) ?? source.file([...path, 'model'], file);
  const model = bytes && source.attempt([...path, 'model'], () => decodeModel(bytes, file));
  const keys = readKeys(entry, model && kindNamed(model.kind));
  if (!model || !keys) return undefined;
  const { kind, inputs } = keys;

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
  const voting = { ...model, ...source.attempt(path, () => voteOf(keys, model.interval, model.vote)) };
  return { keys, kind: kindNamed(model.kind), model: gate ? withGate(voting, gate) : voting };
}

/** `is: tripped` becomes the number that the inputs call so. */
function numberOfState(state: string, inputs: readonly string[], catalog: PointCatalog): number {
  const values = new Set(inputs.map((input) => catalog.stateValue(input, state)));
  if (values.size > 1) throw new InputError(`has inputs that number "${state}" differently. Give each a monitor.`);
  return [...values][0] || 0;
}

function readRule({ source, catalog, path, subject, gate }: Entry, kind: RuleKind): Reading {
  const namesState = kind.name === 'state' && typeof source.peek([...path, 'is']) === 'string';
  const schema = ruleSchema.extend({ ...kind.settings.shape, ...(namesState && { is: z.string() }) });
  const keys = source.read(path, schema) as MonitorKeys | undefined;
  if (!keys) return undefined;
  const settings: Record<string, unknown> = Object.fromEntries(
    Object.entries(keys).filter(([key]) => key in kind.settings.shape),
  );
  const every = Math.max(...keys.inputs.map((input) => catalog.find(input)?.every ?? SECOND));
  const model = source.attempt(path, () => {
    if (namesState) settings.is = withSubject(subject, () => numberOfState(String(settings.is), keys.inputs, catalog));
    return ruleModel(kind, settings, keys.inputs, { every, gate });
  });
  return model && { keys, kind, model };
}

function readLearning(entry: Entry, kind: Kind): Reading {
  const keys = readKeys(entry, kind);
  if (keys && keys.inputs.length > MOST_INPUTS) {
    entry.source.reject([...entry.path, 'inputs'], `${entry.subject} has more than ${MOST_INPUTS} inputs. Split it.`);
  }
  if (keys) entry.source.attempt(entry.path, () => voteOf(keys, keys.interval ?? keys.vote ?? SECOND));
  return keys && { keys, kind };
}

/** What could never be trained on the gateway is refused now, not after weeks of watching. */
function checkedPlan({ source, path, subject }: Entry, kind: LearningKind, plan: LearningPlan): LearningPlan {
  const settings = source.attempt(path, () => parseSettings(kind, plan.settings, { isPartial: true }));
  if (!settings || !kind.needsLabels?.(settings)) return plan;
  if (plan.learnsAtOnce || plan.retrain !== false) {
    source.reject(
      path,
      `${subject} cannot be trained on the gateway: ${kind.name} needs labelled faults here. Run "picket train --label", give its file as "model", and leave out "learn" and "retrain".`,
    );
  }
  return { ...plan, needsLabels: true };
}

function readMonitor(entry: Entry): Reading {
  const { source, path, subject } = entry;
  const peek = (key: string): unknown => source.peek([...path, key]);
  if (peek('model') !== undefined) return readPretrained(entry);
  if (peek('kind') === undefined && peek('learn') === undefined) {
    source.reject(path, `${subject} needs a "kind", such as limit or state, or a "model" file.`);
    return undefined;
  }
  const name = peek('kind') === undefined ? 'auto' : source.read([...path, 'kind'], monitorSchema.shape.kind);
  if (!name) return undefined;
  const kind = kindNamed(name);
  return kind.learns ? readLearning(entry, kind) : readRule(entry, kind);
}

export function readMonitors(source: ConfigSource, catalog: PointCatalog): MonitorConfig[] {
  return source.names(['monitors']).flatMap((name) => {
    if (isWell(source, name)) return [];
    const path = ['monitors', name];
    const when = source.peek([...path, 'when']);
    const gate = when === undefined ? undefined : gatePoint(name, String(when));
    const entry = { source, catalog, path, subject: `monitor "${name}"`, gate };
    checkPoints(entry);
    const read = readMonitor(entry);
    if (!read) return [];
    const { keys, kind, model } = read;
    const { inputs, priority, shadow, asset = inputs[0].split('.')[0] } = keys;
    const typed = Object.keys({ ...kind.settings.shape, ...voteKeys }).map((key) => [key, source.peek([...path, key])]);
    const settings = Object.fromEntries(typed.filter(([, value]) => value !== undefined));
    const learning = kind.learns ? checkedPlan(entry, kind, planLearning(keys, settings, model)) : undefined;
    return {
      name,
      inputs,
      when: gate,
      priority,
      asset,
      shadow,
      kind: kind.name,
      isRule: !kind.learns,
      model,
      learning,
    };
  });
}
