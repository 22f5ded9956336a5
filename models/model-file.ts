import { createHash } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../foundation/errors.ts';
import { KIND_NAMES, kindNamed } from './detectors/kinds.ts';
import type { Model } from './model.ts';
import { ballotOf } from './pipeline/vote.ts';
import { MOST_VERDICTS } from './pipeline/vote-settings.ts';

// A model file is one line, `picket-model VERSION SHA256`, and then the JSON that the checksum covers.
const MAGIC = 'picket-model ';
const VERSION = 1;
const LONGEST_HEADER = 128;
export const MOST_MODEL_BYTES = 32 * 2 ** 20;
export const MOST_INPUTS = 256;

const training = z.strictObject({
  rows: z.int().positive(),
  firstTime: z.number(),
  lastTime: z.number(),
  falseAlarmsPerMonth: z.number().positive(),
  supportedFalseAlarmsPerMonth: z.number().positive(),
  normals: z.array(z.strictObject({ median: z.number(), spread: z.number(), low: z.number(), high: z.number() })),
});

const envelope = z.strictObject({
  kind: z.string().max(100),
  inputs: z.array(z.string()).min(1).max(MOST_INPUTS),
  interval: z.number().positive(),
  gate: z.strictObject({ column: z.string(), blank: z.number().nonnegative() }).optional(),
  vote: z
    .strictObject({ window: z.number().positive(), step: z.number().positive(), tau: z.number().positive().max(1) })
    .optional(),
  threshold: z.number(),
  training: training.optional(),
  parameters: z.unknown(),
});

function checksum(body: Uint8Array): string {
  return createHash('sha256').update(body).digest('hex');
}

/** The schemas fix the order of keys, so equal models give equal bytes. */
function bodyOf(model: Model): Buffer {
  const parameters = kindNamed(model.kind).parameters(model.inputs.length).parse(model.parameters);
  return Buffer.from(`${JSON.stringify(envelope.parse({ ...model, parameters }))}\n`);
}

/** Equal for two models exactly when their files are. */
export function fingerprintOf(model: Model): string {
  return checksum(bodyOf(model));
}

export function encodeModel(model: Model): Uint8Array {
  const body = bodyOf(model);
  const bytes = Buffer.concat([Buffer.from(`${MAGIC}${VERSION} ${checksum(body)}\n`), body]);
  if (bytes.length > MOST_MODEL_BYTES) {
    throw new InputError(`The model would be larger than ${MOST_MODEL_BYTES / 2 ** 20} MiB. Train on fewer columns.`);
  }
  return bytes;
}

export function decodeModel(bytes: Uint8Array, fileName: string): Model {
  const refusal = (why: string): InputError => new InputError(`${fileName} ${why}`);
  const damaged = (how: string): InputError => refusal(`is damaged: ${how}. Copy it again, or train it again.`);
  const newer = (how: string): InputError => refusal(`was made by a newer Picket: ${how}. Update Picket to use it.`);
  const checked = <Value>(schema: z.ZodType<Value>, value: unknown): Value => {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    throw damaged(`"${result.error.issues[0].path.join('.') || 'model'}" is not valid`);
  };

  const start = new TextDecoder().decode(bytes.subarray(0, LONGEST_HEADER));
  if (!start.startsWith(MAGIC)) throw refusal('is not a Picket model file. "picket train" makes one.');
  if (bytes.length > MOST_MODEL_BYTES)
    throw refusal(`is larger than a model may be, ${MOST_MODEL_BYTES / 2 ** 20} MiB.`);
  const [header] = start.split('\n');
  const [, version, expected] = header.split(' ');
  if (Number(version) > VERSION) throw newer(`its format is ${version}, and this one reads ${VERSION}`);
  const body = bytes.subarray(header.length + 1);
  if (version !== String(VERSION) || expected !== checksum(body)) throw damaged('its checksum does not match');

  let contents: unknown;
  try {
    contents = JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw damaged('its contents are not JSON');
  }
  const model = checked(envelope, contents);
  if (model.training && model.training.normals.length !== model.inputs.length) throw damaged('"training" is not valid');
  if (model.vote && ballotOf(model.vote, model.interval).verdicts > MOST_VERDICTS) throw damaged('"vote" is not valid');
  if (!KIND_NAMES.includes(model.kind)) throw newer(`this one has no detector kind ${JSON.stringify(model.kind)}`);
  return { ...model, parameters: checked(kindNamed(model.kind).parameters(model.inputs.length), model.parameters) };
}
