import { readFileSync } from 'node:fs';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import { readUserFile } from '../../foundation/files.ts';
import type { Model } from '../../models/model.ts';
import { decodeModel, encodeModel, fingerprintOf, MOST_MODEL_BYTES } from '../../models/model-file.ts';
import type { MonitorConfig } from '../monitors/section.ts';

const baselineSchema = z.object({
  /** Frames up to this one belong to an earlier baseline. */
  afterSeq: z.number(),
  /** Of the inputs, when the first model of this baseline was trained. */
  levels: z.array(z.object({ median: z.number(), spread: z.number() })).optional(),
  /** Which model watches: the config's, the one in the data folder, or none. */
  source: z.enum(['given', 'learnt', 'none']),
  trained: z.string().optional(),
  /** What the learnt model was trained with. */
  settings: z.string().optional(),
});

const recordSchema = z.object({
  identity: z.string(),
  current: baselineSchema,
  previous: baselineSchema.optional(),
  /** An alarm was marked as normal, and no model has learnt that yet. */
  isAccepting: z.boolean().optional(),
});

export type Baseline = z.infer<typeof baselineSchema>;
export type LearningRecord = z.infer<typeof recordSchema>;
export type Slot = 'current' | 'previous';

async function writeDurably(path: string, data: Uint8Array | string): Promise<void> {
  const draft = `${path}.part`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, data, { flush: true });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  const folder = await open(dirname(path), 'r');
  await folder.sync().finally(() => folder.close());
}

/** One monitor's files in the data folder: its model, the one before, and a record of what they were trained for. */
export class LearntFiles {
  /** What a learnt model belongs to. A new pretrained model takes over from what was learnt beside the old one. */
  readonly identity: string;
  readonly #config: MonitorConfig;
  readonly #stem: string;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(dataDir: string, config: MonitorConfig) {
    const { name, kind, inputs, when, model } = config;
    this.identity = JSON.stringify([kind, inputs, when, model && fingerprintOf(model)]);
    this.#config = config;
    this.#stem = join(dataDir, 'models', name);
  }

  path(slot: Slot): string {
    return slot === 'current' ? `${this.#stem}.model` : `${this.#stem}.previous.model`;
  }

  /** Undefined if there is none that can be read. It may be of another identity. */
  readRecord(): LearningRecord | undefined {
    try {
      return recordSchema.parse(JSON.parse(readFileSync(`${this.#stem}.json`, 'utf8')));
    } catch {
      return undefined;
    }
  }

  /** The model that a baseline watches with. Throws an InputError if its file is gone, damaged or another's. */
  readModel({ source }: Baseline, slot: Slot): Model | undefined {
    if (source !== 'learnt') return source === 'given' ? this.#config.model : undefined;
    const path = this.path(slot);
    const model = decodeModel(readUserFile(path, MOST_MODEL_BYTES / 2 ** 20), path);
    const { kind, inputs, when } = this.#config;
    if (JSON.stringify([model.kind, model.inputs, model.gate?.column]) === JSON.stringify([kind, inputs, when])) {
      return model;
    }
    throw new InputError(`${path} holds a model of another kind or for other inputs.`);
  }

  /** Writes happen in the order asked for, off the polling thread. The record goes last, and makes them count. */
  write(record: LearningRecord, models: Partial<Record<Slot, Model>> = {}): Promise<void> {
    const text = `${JSON.stringify(record)}\n`;
    const written = this.#writing.then(async () => {
      for (const slot of ['previous', 'current'] as const) {
        const model = models[slot];
        if (model) await writeDurably(this.path(slot), encodeModel(model));
      }
      await writeDurably(`${this.#stem}.json`, text);
      if (record.current.source !== 'learnt') await rm(this.path('current'), { force: true });
    });
    this.#writing = written.catch(() => {});
    return written;
  }

  async settled(): Promise<void> {
    await this.#writing;
  }
}

/** The model that a monitor watches with now, and its file if it was learnt. */
export function modelInUse(dataDir: string, config: MonitorConfig): { model?: Model; path?: string } {
  const files = new LearntFiles(dataDir, config);
  const record = config.learning && files.readRecord();
  if (record?.identity !== files.identity) return { model: config.model };
  const path = record.current.source === 'learnt' ? files.path('current') : undefined;
  return { model: files.readModel(record.current, 'current'), path };
}
