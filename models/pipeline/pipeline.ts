import { kindNamed } from '../detectors/kinds.ts';
import type { Model } from '../model.ts';
import { fingerprintOf } from '../model-file.ts';
import type { Pipeline, PipelineStart } from './contract.ts';
import { DetectorJudge, type DetectorJudgeState } from './detector-judge.ts';
import { Gate, type GateState } from './gate.ts';
import type { Judge } from './judge.ts';
import { RuleJudge, type RuleJudgeState } from './rule-judge.ts';

/** Raise this whenever the state of any judge or detector changes its shape or meaning. */
const STATE_VERSION = 3;

interface Saved {
  readonly owner: string;
  readonly gate: GateState;
  readonly judge: unknown;
}

function createJudge(model: Model, inAlarm: boolean, state: unknown): Judge {
  const kind = kindNamed(model.kind);
  if (kind.learns) return new DetectorJudge(model, kind, inAlarm, state as DetectorJudgeState | undefined);
  return new RuleJudge(model, kind.rule(model.parameters), state as RuleJudgeState | undefined);
}

export function createPipeline(model: Model, start: PipelineStart = {}): Pipeline {
  const owner = `${STATE_VERSION} ${fingerprintOf(model)}`;
  const offered = start.saved as Saved | null | undefined;
  const saved = offered?.owner === owner ? structuredClone(offered) : undefined;
  const gate = new Gate(model.gate, saved?.gate);
  const judge = createJudge(model, start.inAlarm === true, saved?.judge);
  if (start.inAlarm !== undefined && start.inAlarm !== judge.inAlarm) judge.force(start.inAlarm);
  let score = NaN;

  return {
    threshold: model.threshold,
    get inAlarm() {
      return judge.inAlarm;
    },
    get faultyRows() {
      return judge.faultyRows ?? 0;
    },
    get score() {
      return score;
    },
    get shares() {
      return judge.shares;
    },
    push(time, values, running) {
      if (gate.stops(time, running)) judge.interrupt();
      score = gate.admits(time, values) ? judge.take(time, values) : NaN;
    },
    explain: (inputs) => judge.explain(inputs),
    save: (): Saved => structuredClone({ owner, gate: gate.state, judge: judge.state }),
  };
}
