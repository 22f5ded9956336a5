import type { Trace } from '../../charts/chart-data.ts';
import type { Config } from '../../config/config.ts';
import type { ScoreRecord } from '../../monitors/score-recorder.ts';
import { longestPause, traceWriter } from '../../report/thinning.ts';
import type { AlarmDetail } from '../api.ts';
import { Refusal } from '../refusal.ts';
import type { RouteParts } from '../route.ts';
import { withTrainingNormals } from './normal.ts';
import type { QueryLane } from './query-lane.ts';

/** Neighbouring peaks may lie this many steps apart with no score missing between them. */
const STEPS_IN_A_GAP = 4;
const NORMALS_KEPT = 8;

export function scoreTrace({ before, after }: ScoreRecord, offset: number): Trace {
  const { trace, add } = traceWriter();
  const usualPause = longestPause(Float64Array.of(...before.times, ...after.times));
  let latest: number | undefined;
  for (const { times, scores, step } of [before, after]) {
    const pause = Math.max(STEPS_IN_A_GAP * step, 2 * usualPause);
    for (const [at, exact] of times.entries()) {
      const time = Math.round(exact + offset);
      // The clock may have gone back during a restart.
      if (latest !== undefined && time < latest) continue;
      if (latest !== undefined && time - latest > pause) add(Math.round((latest + time) / 2), null);
      add(time, scores[at]);
      latest = time;
    }
  }
  return trace;
}

/** Picket's own monitors are named for their subject: `silent:DEVICE`, `WELL:overflow`. */
function pointsOf(monitor: string, config: Config): readonly string[] {
  const owner = [...config.monitors, ...config.wells].find(({ name }) => name === monitor.split(':')[0]);
  const subject = monitor.slice(monitor.indexOf(':') + 1);
  return (
    owner?.inputs ?? [...config.catalog.names].filter((point) => point === subject || point.startsWith(`${subject}.`))
  );
}

export function alarmDetails(
  parts: RouteParts,
  lane: QueryLane,
): (alarm: string, signal: AbortSignal) => Promise<AlarmDetail> {
  /** An open page asks again every few seconds, and what came before an alarm does not change. */
  const normals = new Map<string, AlarmDetail['normal']>();
  return async (alarm, signal) => {
    const story = await lane.ask('story', alarm, signal);
    if (!story)
      throw new Refusal(404, `There is no alarm "${alarm}" in the journal. /api/alarms lists those there are.`);
    const { episode, events, offset } = story;
    const { monitor } = episode;
    const config = parts.config().monitors.find(({ name }) => name === monitor);
    const evidence = events.find((event) => event.evidence)?.evidence;
    const inputs = [
      ...new Set([...episode.blame, ...pointsOf(monitor, parts.config()), ...Object.keys(evidence?.readings ?? {})]),
    ];
    const raised = Date.parse(episode.raised);
    const before = evidence?.began ? Date.parse(evidence.began) + offset : raised;
    const normal =
      normals.get(alarm) ?? (await lane.ask('normal', { monitor, inputs, gate: config?.when, before }, signal));
    if (inputs.every((point) => point in normal)) normals.set(alarm, normal);
    if (normals.size > NORMALS_KEPT) normals.delete([...normals.keys()][0]);

    const scores = parts.flow.monitors.scoresAround(monitor, raised - offset);
    const limits = config?.kind === 'limit' ? (config.model?.parameters as AlarmDetail['limits']) : undefined;
    return {
      ...episode,
      events,
      evidence,
      inputs,
      score: scores && { trace: scoreTrace(scores, offset), threshold: scores.threshold },
      limits: limits && { above: limits.above, below: limits.below },
      normal: withTrainingNormals(normal, config?.inputs ?? [], parts.flow.monitors.modelAt(monitor, raised)),
      learns: config?.learning !== undefined,
    };
  };
}
