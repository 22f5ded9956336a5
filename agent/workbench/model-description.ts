// Sentences about a model, shared by `train`, `model show` and the report.
import { formatDuration } from '../../foundation/duration.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import { kindNamed } from '../../models/detectors/kinds.ts';
import type { Model } from '../../models/model.ts';
import { ballotOf } from '../../models/pipeline/vote.ts';

/** What the model watches for. */
export function choiceLines(model: Model): string[] {
  return [...(kindNamed(model.kind).summary?.(model.parameters, model.inputs) ?? []), ...voteLines(model)];
}

function voteLines({ vote, interval }: Model): string[] {
  if (!vote) return [];
  const { stepRows, verdicts, needed } = ballotOf(vote, interval);
  const delay = formatDuration((needed * stepRows - 1) * interval);
  return [
    `It votes: an alarm needs ${needed} of ${verdicts} verdicts, one every ${formatDuration(stepRows * interval)}. That delays the alarm of a steady fault by up to ${delay}.`,
  ];
}

function rateOf(perMonth: number): string {
  const count = formatQuantity(perMonth, undefined, 3);
  return `${count} false alarm${count === '1' ? '' : 's'} a month`;
}

/** The threshold, and the rate of false alarms that it stands for. */
export function promiseLines({ kind: name, training, threshold }: Model): string[] {
  if (!training) return [];
  const kind = kindNamed(name);
  if (kind.learns && kind.ownThreshold)
    return [`${name} sets its own threshold, so no rate of false alarms is promised.`];
  const { falseAlarmsPerMonth: asked, supportedFalseAlarmsPerMonth: supported } = training;
  const shortfall = rateOf(supported) === rateOf(asked) ? '' : ` The history is too short to promise ${rateOf(asked)}.`;
  return [`The threshold is ${formatQuantity(threshold)}, set for ${rateOf(supported)}.${shortfall}`];
}
