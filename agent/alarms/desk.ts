import type { Clock } from '../clock.ts';
import type { StateKeeper } from '../store/saved-states.ts';
import type { Dating } from '../timekeeping/corrections.ts';
import { type AlarmParts, Alarms } from './alarms.ts';
import type { EventDraft } from './event.ts';
import { type Silence, Silences } from './silences.ts';
import { Stretches } from './stretches.ts';

export type Report = (draft: Omit<EventDraft, 'time'>) => void;

/** The alarms, with what operators have said of them. */
export interface AlarmDesk extends Pick<AlarmParts, 'standing' | 'clock'> {
  readonly alarms: Alarms;
  readonly silences: Silences;
  readonly stretches: Stretches;
  /** Journals an event that happens now. */
  readonly report: Report;
  stop(): void;
}

export function describeSilence({ kind, target }: Pick<Silence, 'kind' | 'target'>): string {
  return kind === 'shelf' ? `The shelf on ${target}` : `Maintenance of ${target ?? 'the site'}`;
}

export function openAlarmDesk(
  parts: Pick<AlarmParts, 'standing' | 'append'> & { clock: Clock; states: StateKeeper; dating?: Dating },
): AlarmDesk {
  const { standing, append, clock, states } = parts;
  const report: Report = (draft) => append({ time: new Date(clock.wall(clock.steady())).toISOString(), ...draft });
  const stretches = new Stretches(states, parts.dating);
  const silences = new Silences(clock, states, (silence) => {
    report({ type: `${silence.kind}.ended`, message: `${describeSilence(silence)} has expired` });
    alarms.review();
  });
  const alarms: Alarms = new Alarms({ standing, append, clock, silences, stretches });
  return {
    standing,
    clock,
    alarms,
    silences,
    stretches,
    report,
    stop() {
      silences.stop();
      alarms.stop();
    },
  };
}
