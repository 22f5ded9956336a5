import { quantile } from '../../statistics.ts';

/** The usual tuning constants, each 95% efficient on normal errors. */
const HUBER = 1.345;
const TUKEY = 4.685;
const MEDIAN_ABSOLUTE_NORMAL = 0.6744897501960817;
const MOST_ITERATIONS = 30;
/** Fitting ends once the line moves by less than this share of the scale. */
const SETTLED = 1e-4;

export interface Line {
  readonly intercept: number;
  readonly slope: number;
  /** The robust standard deviation of the residuals. */
  readonly scale: number;
}

const huber = (error: number): number => (error <= HUBER ? 1 : HUBER / error);
const biweight = (error: number): number => (error < TUKEY ? (1 - (error / TUKEY) ** 2) ** 2 : 0);

/** Iteratively reweighted least squares: Huber's weights find the neighbourhood, then Tukey's drop the outliers. */
export function fitLine(x: Float64Array, y: Float64Array, leastScale: number): Line {
  const errors = new Float64Array(x.length);
  const refit = (weightOf: (error: number) => number, lastScale: number): Line => {
    let [total, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0];
    for (let row = 0; row < x.length; row++) {
      const weight = weightOf(errors[row] / lastScale);
      total += weight;
      sumX += weight * x[row];
      sumY += weight * y[row];
      sumXX += weight * x[row] * x[row];
      sumXY += weight * x[row] * y[row];
    }
    const variation = sumXX - (sumX * sumX) / total;
    const slope = variation > 1e-12 * total ? (sumXY - (sumX * sumY) / total) / variation : 0;
    const intercept = (sumY - slope * sumX) / total;
    for (let row = 0; row < x.length; row++) errors[row] = Math.abs(y[row] - intercept - slope * x[row]);
    const scale = Math.max(leastScale, quantile(errors.slice().sort(), 0.5) / MEDIAN_ABSOLUTE_NORMAL);
    return { intercept, slope, scale };
  };

  let line = refit(() => 1, 1);
  for (const weightOf of [huber, biweight]) {
    for (let round = 0; round < MOST_ITERATIONS; round++) {
      const last = line;
      line = refit(weightOf, last.scale);
      if (Math.abs(line.slope - last.slope) + Math.abs(line.intercept - last.intercept) < SETTLED * line.scale) break;
    }
  }
  return line;
}
