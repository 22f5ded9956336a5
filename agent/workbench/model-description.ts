// Sentences about a model, shared by `train`, `model show` and the report.
import { formatQuantity } from '../../foundation/quantity.ts';
import { kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';

/** What the model watches for. */
export function choiceLines({ kind, parameters, inputs }: Model): string[] {
  return kindNamed(kind).summary?.(parameters, inputs) ?? [];
}

function rateOf(perMonth: number): string {
  const count = formatQuantity(perMonth, undefined, 3);
  return `${count} false alarm${count === '1' ? '' : 's'} a month`;
}

/** The threshold, and the rate of false alarms that it stands for. */
export function promiseLines({ training, threshold }: Model): string[] {
  if (!training) return [];
  const { falseAlarmsPerMonth: asked, supportedFalseAlarmsPerMonth: supported } = training;
  const shortfall = rateOf(supported) === rateOf(asked) ? '' : ` The history is too short to promise ${rateOf(asked)}.`;
  return [`The threshold is ${formatQuantity(threshold)}, set for ${rateOf(supported)}.${shortfall}`];
}
