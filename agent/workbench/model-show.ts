import { formatDuration } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import type { Model } from '../../models/model.ts';
import { fingerprintOf } from '../../models/model-file.ts';
import { alignColumns, counted, printLines, titledTable } from '../cli/output.ts';
import { printable } from '../log.ts';
import { choiceLines, promiseLines } from './model-description.ts';
import { loadSubject } from './replay-subject.ts';

const isoTime = (time: number): string => new Date(time).toISOString();

export async function showModel(path: string, { json }: { readonly json?: boolean }): Promise<void> {
  const { model } = await loadSubject({ model: path });
  await printLines(json ? [JSON.stringify(factsOf(model), null, 2)] : linesOf(model).map(printable));
}

function factsOf(model: Model): object {
  const { kind, inputs, interval, gate, threshold, training } = model;
  return {
    kind,
    inputs,
    intervalMs: interval,
    gate: gate ? { column: gate.column, blankMs: gate.blank } : null,
    threshold,
    training: training
      ? { ...training, firstTime: isoTime(training.firstTime), lastTime: isoTime(training.lastTime) }
      : null,
    summary: choiceLines(model),
    sha256: fingerprintOf(model),
  };
}

function linesOf(model: Model): string[] {
  const { gate, training } = model;
  const facts = [
    ['Kind', model.kind],
    ['Rows', `one every ${formatDuration(model.interval)}`],
    ['Judges', gate ? `while ${gate.column} is on, from ${formatDuration(gate.blank)} after each start` : 'always'],
    training
      ? [
          'Learnt from',
          `${counted(training.rows, 'row')}, ${isoTime(training.firstTime)} to ${isoTime(training.lastTime)}`,
        ]
      : ['Settings', JSON.stringify(model.parameters).slice(0, 200)],
    ['SHA-256', fingerprintOf(model)],
  ];
  const inputs = model.inputs.map((name, input) => {
    const normal = training?.normals[input];
    if (!normal) return [name];
    const [median, low, high] = [normal.median, normal.low, normal.high].map((value) => formatQuantity(value));
    return [name, `median ${median}`, `usually ${low} to ${high}`];
  });
  const sentences = [...choiceLines(model), ...promiseLines(model)];
  return [
    ...alignColumns(facts),
    ...titledTable('Inputs, in order', inputs),
    ...(sentences.length > 0 ? ['', ...sentences] : []),
  ];
}
