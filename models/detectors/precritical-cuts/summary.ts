import { formatDuration } from '../../../foundation/duration.ts';
import { type Cut, type CutsModel, FEATURES, type Screen } from './parameters.ts';
import { featureWeights } from './screen.ts';

const MOST_NAMED = 4;

function percent(share: number): string {
  // Rounded down, so that 100% means all.
  return `${(Math.floor(1000 * share) / 10).toFixed(1)}%`;
}

function heaviestTerms(screen: Screen, cut: Cut, inputs: readonly string[]): string {
  const weights = featureWeights(screen, cut);
  const total = weights.reduce((sum, weight) => sum + Math.abs(weight), 0);
  const ranked = [...weights.keys()].sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]));
  const terms = ranked.slice(0, MOST_NAMED).map((at) => {
    const feature = `${FEATURES[at % FEATURES.length]} of ${inputs[Math.floor(at / FEATURES.length)]}`;
    return `a ${weights[at] > 0 ? 'high' : 'low'} ${feature} (${Math.round((100 * Math.abs(weights[at])) / total)}%)`;
  });
  return terms.join(', ');
}

export function summaryOf({ sensing, screen, cuts, margin, unseen }: CutsModel, inputs: readonly string[]): string[] {
  const unused = inputs.filter((_, input) => sensing.inputs[input].spread === 0);
  const warning = `${formatDuration(unseen.medianWarning)} as a rule, and ${formatDuration(unseen.shortestWarning)} at the least`;
  return [
    `The screen, on ${screen.axes.length} principal components, clears ${percent(screen.clears)} of the safe training rows.`,
    ...cuts.map(
      (cut, at) =>
        `Cut ${at + 1} clears a further ${percent(cut.clears)}. Its heaviest signs of danger: ${heaviestTerms(screen, cut, inputs)}.`,
    ),
    `Each cut is then moved ${margin.toFixed(2)} standard deviations to the safe side, a margin set by leaving whole runs out.`,
    `On ${unseen.runs} runs, each judged by cuts that did not train on it: sensitivity ${percent(unseen.sensitivity)}, specificity ${percent(unseen.specificity)}.`,
    `An alarm stood at the end of ${unseen.faults - unseen.missedFaults} of ${unseen.faults} labelled stretches. The warning time was ${warning}.`,
    ...(unused.length > 0 ? [`Not used, for want of any movement: ${unused.join(', ')}.`] : []),
  ];
}
