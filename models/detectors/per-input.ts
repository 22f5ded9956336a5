import type { InputLabel } from '../pipeline/contract.ts';
import { type Course, diagnoseCourse, extend, leaptTogether, newCourse } from './course.ts';
import { type Detector, type Diagnosis, type Row, valueIn } from './detector.ts';

/** Scores one input by itself. */
export interface InputScorer<State> {
  /** Takes a good reading, `steps` intervals after the previous one. NaN if it cannot be judged yet. */
  score(value: number, steps: number): number;
  /** The score of a row in which only other inputs were seen; NaN if that says nothing. */
  scoreAbsence(rows: number): number;
  describe(label: InputLabel): string;
  /** For a scorer that knows more of the fault than the signal's course tells. */
  diagnose?(course: Course): Diagnosis;
  readonly state: State;
}

export interface PerInputState<State> {
  readonly scorers: State[];
  /** For each input, since its last reading. */
  readonly steps: Float64Array;
  readonly absentRows: Float64Array;
  readonly courses: Course[];
}

/** A detector whose score is that of its worst input. */
export function perInput<State>(
  scorers: InputScorer<State>[],
  saved?: PerInputState<State>,
): Required<Detector<PerInputState<State>>> {
  const shares = new Float64Array(scorers.length).fill(NaN);
  const steps = saved?.steps ?? new Float64Array(scorers.length).fill(Infinity);
  const absentRows = saved?.absentRows ?? new Float64Array(scorers.length);
  const courses = saved?.courses ?? scorers.map(newCourse);
  return {
    shares,
    state: { scorers: scorers.map((scorer) => scorer.state), steps, absentRows, courses },
    describe: (input, label) => scorers[input].describe(label),
    diagnose(input) {
      if (absentRows[input] > 0) return { name: 'dropout', origin: 'sensor', rows: absentRows[input] - 1 };
      const course = courses[input];
      const diagnosis = scorers[input].diagnose?.(course) ?? diagnoseCourse(course);
      // A trip takes a flow to zero, but only a failed instrument lies flat anywhere else.
      const isDead = diagnosis.name === 'frozen' || (diagnosis.name === 'dropout' && course.value !== 0);
      const isShared = !isDead && courses.some((other) => leaptTogether(course, other));
      return isShared ? { ...diagnosis, origin: 'process' } : diagnosis;
    },
    score(row) {
      let worst = NaN;
      for (let input = 0; input < scorers.length; input++) {
        const value = row.values[input];
        steps[input] += row.steps;
        if (Number.isNaN(value)) {
          shares[input] = scorers[input].scoreAbsence(++absentRows[input]);
        } else {
          shares[input] = scorers[input].score(value, steps[input]);
          extend(courses[input], value, steps[input]);
          steps[input] = 0;
          absentRows[input] = 0;
        }
        if (shares[input] > worst || Number.isNaN(worst)) worst = shares[input];
      }
      return worst;
    },
  };
}

/** One input's good readings, each with the intervals since the one before. */
export interface Series {
  readonly values: Float64Array;
  readonly steps: Float32Array;
  /** The most rows in a row that held only other inputs. */
  readonly longestAbsence: number;
}

export function seriesOf(rows: readonly Row[], input: number): Series {
  const values = new Float64Array(rows.length);
  const steps = new Float32Array(rows.length);
  let count = 0;
  let elapsed = Infinity;
  let absentRows = 0;
  let longestAbsence = 0;
  for (const row of rows) {
    const value = valueIn(row, input);
    elapsed += row.steps;
    if (Number.isNaN(value)) {
      longestAbsence = Math.max(longestAbsence, ++absentRows);
      continue;
    }
    values[count] = value;
    steps[count++] = elapsed;
    elapsed = 0;
    absentRows = 0;
  }
  return { values: values.subarray(0, count), steps: steps.subarray(0, count), longestAbsence };
}
