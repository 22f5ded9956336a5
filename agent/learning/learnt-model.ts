import { messageOf } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import type { Model } from '../../models/model.ts';
import type { MonitorConfig } from '../monitors/section.ts';
import type { Level } from './drift.ts';
import { type Baseline, type LearningRecord, LearntFiles, type Slot } from './learnt-files.ts';

/** Which model a monitor watches with and which came before, in memory and on disk. */
export class LearntModel {
  model: Model | undefined;
  /** The monitor has been edited since its files were written, so they do not apply. */
  readonly isEdited: boolean;
  readonly #files: LearntFiles;
  readonly #warn: (message: string) => void;
  #record: LearningRecord;
  /** Models that have yet to reach the disk. */
  #unwritten: Partial<Record<Slot, Model>> = {};

  constructor(dataDir: string, config: MonitorConfig, warn: (message: string) => void) {
    this.#files = new LearntFiles(dataDir, config);
    this.#warn = warn;
    const { identity } = this.#files;
    const found = this.#files.readRecord();
    // A sensor that was swapped stays swapped, however the monitor is edited.
    const first: Baseline = {
      afterSeq: found?.current.afterSeq ?? 0,
      source: config.model ? 'given' : 'none',
      levels: config.model?.training?.normals.map(({ median, spread }) => ({ median, spread })),
    };
    this.isEdited = found !== undefined && found.identity !== identity;
    this.#record = found?.identity === identity ? found : { identity, current: first };
    if (this.isEdited) this.#keep(this.#record);
    try {
      this.model = this.#files.readModel(this.baseline, 'current');
    } catch (error) {
      warn(`${messageOf(error)} A new model is trained from the store.`);
      this.#record = { ...this.#record, current: { ...this.baseline, source: 'none', trained: undefined } };
    }
  }

  get baseline(): Baseline {
    return this.#record.current;
  }

  get isAccepting(): boolean {
    return this.#record.isAccepting === true;
  }

  accept(): void {
    this.#keep({ ...this.#record, isAccepting: true });
  }

  /** The model that it replaces becomes the previous one. */
  adopt(model: Model, facts: { trained: string; settings: string; levels: Level[] }): void {
    const levels = this.baseline.levels ?? facts.levels;
    this.#replace(model, { ...facts, levels, afterSeq: this.baseline.afterSeq, source: 'learnt' });
  }

  startAfter(afterSeq: number): void {
    this.#replace(undefined, { afterSeq, source: 'none' });
  }

  /** Swaps the two, so that doing it again undoes it. False if there is no previous model. */
  restore(): boolean {
    const { previous } = this.#record;
    if (!previous) return false;
    const unwritten = previous.source === 'learnt' ? this.#unwritten.previous : undefined;
    const model = unwritten ?? this.#files.readModel(previous, 'previous');
    if (!this.model) this.#record = { ...this.#record, previous: undefined };
    this.#replace(model, previous);
    return true;
  }

  settled(): Promise<void> {
    return this.#files.settled();
  }

  #replace(model: Model | undefined, current: Baseline): void {
    const previous = this.model ? this.baseline : this.#record.previous;
    const retired = this.baseline.source === 'learnt' ? this.model : undefined;
    this.#unwritten = {
      current: current.source === 'learnt' ? model : undefined,
      previous: this.model ? retired : this.#unwritten.previous,
    };
    this.model = model;
    this.#keep({ identity: this.#record.identity, current, previous });
  }

  #keep(record: LearningRecord): void {
    const models = this.#unwritten;
    this.#record = record;
    this.#files.write(record, models).then(
      () => {
        if (this.#unwritten === models) this.#unwritten = {};
      },
      (error: unknown) => {
        this.#warn(`Cannot write ${this.#files.path('current')}: ${systemReason(error)}. A restart undoes the change.`);
      },
    );
  }
}
