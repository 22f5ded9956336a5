import { z } from 'zod';
import { DAY, type Milliseconds } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { columnOf } from '../../statistics.ts';
import type { FitContext, Row } from '../detector.ts';
import { habitsSchema } from '../sensor-check/habits.ts';
import { sensorCheck } from '../sensor-check/sensor-check.ts';
import { bandSchema, learnBand } from './band.ts';
import { correlationsOf } from './correlation.ts';
import { cloudSchema, learnCloud } from './joint-shift.ts';
import { isAnalogue, profileOf } from './profile.ts';
import { learnPumpings, pumpingSchema } from './pumping.ts';
import { learnRegulation, regulationSchema } from './regulation.ts';
import { learnRelation, relationSchema } from './relations.ts';

/** A signal that wanders more than this has no level to keep to. */
const MOST_WANDER = 2.2;
/** A long history is profiled from this many stretches of this many rows, spread evenly over it. */
const STRETCHES = 256;
const STRETCH_ROWS = 512;
/** Normal follows healthy readings as slowly as the history is long, but quickly enough for the seasons. */
const LONGEST_MEMORY: Milliseconds = 14 * DAY;
const SHORTEST_MEMORY_ROWS = 336;

export function choiceSchema(inputCount: number) {
  return z.strictObject({
    sensors: z.array(habitsSchema).length(inputCount),
    levels: z.array(bandSchema.nullable()).length(inputCount),
    regulations: z.array(regulationSchema.nullable()).length(inputCount),
    pumpings: z.array(pumpingSchema.nullable()).length(inputCount).optional(),
    relations: z.array(relationSchema(inputCount).nullable()).length(inputCount),
    cloud: cloudSchema(inputCount).nullable(),
  });
}
/** The checks that suit the data, with an entry for each input; null where a check does not suit. */
export type Choice = z.infer<ReturnType<typeof choiceSchema>>;

function sampleOf(rows: readonly Row[]): readonly Row[] {
  if (rows.length <= STRETCHES * STRETCH_ROWS) return rows;
  const starts = Array.from({ length: STRETCHES }, (_, stretch) => Math.floor((stretch * rows.length) / STRETCHES));
  return starts.flatMap((start) => rows.slice(start, start + STRETCH_ROWS));
}

export function choose(rows: readonly Row[], context: FitContext): Choice {
  const { inputs } = context;
  const memoryRows = Math.min(rows.length, Math.max(SHORTEST_MEMORY_ROWS, LONGEST_MEMORY / context.interval));
  const sample = sampleOf(rows);
  const profiles = inputs.map((_, input) => profileOf(columnOf(sample, input), memoryRows));
  const correlations = correlationsOf(profiles);
  const pumpings = learnPumpings(rows, profiles);
  return {
    sensors: sensorCheck.fit(rows, {}, context),
    levels: profiles.map((profile) =>
      isAnalogue(profile) && profile.wander <= MOST_WANDER ? learnBand(profile) : null,
    ),
    // The pace of a pumped level tells only of the rain.
    regulations: profiles.map((profile, input) => (pumpings[input] ? null : learnRegulation(profile))),
    ...(pumpings.some(Boolean) && { pumpings }),
    relations: inputs.map((_, input) => learnRelation(input, profiles, correlations, inputs)),
    cloud: learnCloud(profiles, correlations),
  };
}

export function summarise(
  { sensors, levels, regulations, pumpings, relations, cloud }: Choice,
  inputs: readonly string[],
): string[] {
  const lines = ['Sensor checks on every input: spikes, steps, flat lines, changed noise and missing readings.'];
  inputs.forEach((name, input) => {
    const [band, regulation, relation] = [levels[input], regulations[input], relations[input]];
    if (band) {
      const width = formatQuantity(band.halfWidth, undefined, 2);
      lines.push(
        `Level of ${name}, because it is steady: its recent mean should stay near ${formatQuantity(band.centre)} ± ${width}.`,
      );
    }
    if (regulation) {
      const [low, high] = regulation.sides.map(({ reach }) => formatQuantity(regulation.median + reach));
      lines.push(
        `Runaway of ${name}, because it stayed between ${low} and ${high}: alarms if it heads out and does not turn back.`,
      );
    }
    const pumping = pumpings?.[input];
    if (pumping) {
      const [stop, start] = [pumping.stop, pumping.stop + pumping.band].map((level) => formatQuantity(level));
      lines.push(
        `Pumping of ${name}, because it turns sharply at ${stop} and ${start}: alarms if a turn is weak or has moved.`,
      );
    }
    if (relation) {
      const partners = relation.partners.map((partner) => partner.name).join(', ');
      lines.push(`Relation of ${name} to ${partners}, because they moved together in training.`);
    }
    if (!band && !regulation && !pumping && !relation) {
      const why = sensors[input].low < sensors[input].high ? 'has no steady level' : 'never moved';
      lines.push(`No level check on ${name}, because it ${why}. A limit can guard its level.`);
    }
  });
  if (cloud) lines.push(`Joint shift of the ${cloud.axes.length} inputs that vary, for a small move of most at once.`);
  return lines;
}
