import { InputError } from '../../../foundation/errors.ts';
import { median } from '../../statistics.ts';
import type { FitContext, LabelledRun } from '../detector.ts';
import { nextCut } from './cut.ts';
import { asFirstSeen, FeatureTracker, learnSensing } from './features.ts';
import { type Cut, type CutsModel, MOST_CUTS, type Screen, type Sensing } from './parameters.ts';
import { beyondCut, beyondScreen, fitScreen, project } from './screen.ts';
import { type HeldOutRun, marginFor, measure } from './unseen.ts';

const LEAST_RUNS = 3;
const FEW_RUNS = 20;
const FOLDS = 5;
const LEAST_SPAN = 6;
const MOST_INPUTS = 64;
/** A cut must clear this share of all safe rows, and a further cut must gain this much specificity on unseen runs. */
const LEAST_CLEARED = 0.005;
const LEAST_GAIN = 0.002;
const POOR_SPECIFICITY = 0.9;

interface FeatureRun {
  readonly features: readonly Float64Array[];
  readonly abnormal: readonly boolean[];
  /** The later half of each labelled stretch, as a monitor started there would see it. Cuts keep these too. */
  readonly firstSeen: readonly Float64Array[];
}

interface Hierarchy {
  readonly screen: Screen;
  readonly cuts: Cut[];
}

/** The runs with both safe and labelled rows. Throws if they are too few. */
function failingOf<Run extends LabelledRun | FeatureRun>(runs: readonly Run[]): Run[] {
  const failing = runs.filter(({ abnormal }) => abnormal.some(Boolean) && abnormal.some((label) => !label));
  if (failing.length >= LEAST_RUNS) return failing;
  throw new InputError(
    `precritical-cuts needs at least ${LEAST_RUNS} runs with both safe and labelled rows, and has ${failing.length}. Give one file for each run-up to a failure, and name with --label the column that marks its last stretch.`,
  );
}

function usualStretch(runs: readonly LabelledRun[]): number {
  const lengths: number[] = [];
  for (const { abnormal } of runs) {
    abnormal.forEach((label, row) => {
      if (label) lengths.push(abnormal[row - 1] ? (lengths.pop() ?? 0) + 1 : 1);
    });
  }
  return Math.round(median(lengths));
}

function featuresOf(run: LabelledRun, sensing: Sensing): FeatureRun {
  const tracker = new FeatureTracker(sensing);
  const features: Float64Array[] = [];
  const abnormal: boolean[] = [];
  run.rows.forEach(({ values }, row) => {
    if (!tracker.take(values)) return;
    features.push(tracker.features.slice());
    abnormal.push(run.abnormal[row] !== 0);
  });
  const half = sensing.span >> 1;
  const late = features.filter((_, row) => abnormal[row] && abnormal[row - half]);
  return { features, abnormal, firstSeen: late.map((row) => asFirstSeen(row, sensing)) };
}

/** The screen clears the plainly safe rows; each cut then peels off some of the rest, and keeps every dangerous one. */
function fitHierarchy(runs: readonly FeatureRun[], mostCuts: number): Hierarchy {
  const [safe, dangerous] = [false, true].map((label) =>
    runs.flatMap(({ features, abnormal }) => features.filter((_, row) => abnormal[row] === label)),
  );
  for (const run of runs) for (const row of run.firstSeen) dangerous.push(row);
  const screen = fitScreen(safe, dangerous);
  const kept = dangerous.map((row) => project(screen, row));
  let suspects = safe.map((row) => project(screen, row)).filter((point) => beyondScreen(screen, point) >= 0);
  const screened = 1 - suspects.length / safe.length;
  const cuts: Cut[] = [];
  while (cuts.length < mostCuts) {
    const plane = nextCut(suspects, kept, LEAST_CLEARED * safe.length);
    if (!plane) break;
    const rest = suspects.filter((point) => beyondCut(plane, point) >= 0);
    cuts.push({ ...plane, clears: (suspects.length - rest.length) / safe.length });
    suspects = rest;
  }
  // Alarms are explained by the first cut, so there is one even where the screen leaves nothing to peel off.
  const first =
    cuts.length === 0 &&
    nextCut(
      safe.map((row) => project(screen, row)),
      kept,
      1,
    );
  if (first) cuts.push({ ...first, clears: 0 });
  return { screen: { ...screen, clears: screened }, cuts };
}

/** Entry n holds the runs as judged with n + 1 cuts. */
function leaveRunsOut(
  runs: readonly FeatureRun[],
  folds: number,
  onProgress?: (share: number) => void,
): HeldOutRun[][] {
  const byCuts = Array.from({ length: MOST_CUTS }, (): HeldOutRun[] => []);
  for (let fold = 0; fold < folds; fold++) {
    const others = runs.filter((_, run) => run % folds !== fold);
    const { screen, cuts } = fitHierarchy(others, MOST_CUTS);
    for (const { features, abnormal } of runs.filter((_, run) => run % folds === fold)) {
      const points = features.map((row) => project(screen, row));
      let depths = points.map((point) => (beyondScreen(screen, point) > 0 ? Number.MAX_VALUE : -Infinity));
      byCuts.forEach((judged, at) => {
        if (at < cuts.length) depths = depths.map((depth, row) => Math.min(depth, beyondCut(cuts[at], points[row])));
        judged.push({ fold, abnormal, depths });
      });
    }
    onProgress?.((fold + 1) / (folds + 1));
  }
  return byCuts;
}

export function fitCuts(sensitivity: number, context: FitContext): CutsModel {
  const { labelled = [], inputs, interval, note, onProgress } = context;
  if (inputs.length > MOST_INPUTS) {
    throw new InputError(`precritical-cuts takes up to ${MOST_INPUTS} inputs, not ${inputs.length}. Leave some out.`);
  }
  const filled = labelled.filter(({ rows }) => rows.length > 0);
  const span = Math.max(LEAST_SPAN, usualStretch(failingOf(filled)));
  const sensing = learnSensing(filled, span);
  if (sensing.inputs.every(({ spread }) => spread === 0)) {
    throw new InputError('No input moves in these runs. Add inputs that show the wear.');
  }
  const all = filled.map((run) => featuresOf(run, sensing));
  const failing = failingOf(all);
  // Failing runs come first, so that every fold gets some.
  const runs = [...failing, ...all.filter((run) => !failing.includes(run))];

  const byCuts = leaveRunsOut(runs, Math.min(FOLDS, failing.length), onProgress);
  const results = byCuts.map((judged) => measure(judged, sensitivity, interval));
  const best = Math.max(...results.map(({ specificity }) => specificity));
  const chosen = results.findIndex(({ specificity }) => specificity >= best - LEAST_GAIN);
  const { screen, cuts } = fitHierarchy(runs, chosen + 1);
  if (cuts.length === 0) {
    throw new InputError(
      'No cut tells the labelled rows from the safe ones. Check the labels, or add inputs that show the wear.',
    );
  }
  const unseen = results[chosen];
  if (failing.length < FEW_RUNS) {
    note?.(
      `Only ${failing.length} runs end in a fault, so the margin and the figures are rough. ${FEW_RUNS} or more are better.`,
    );
  }
  if (unseen.specificity < POOR_SPECIFICITY) {
    note?.('Many safe rows alarm. Check that every labelled stretch shows in the inputs, or lower "sensitivity".');
  }
  return { sensing, screen, cuts, margin: marginFor(byCuts[chosen], sensitivity), unseen };
}
