import { HOUR, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Log } from '../../foundation/log.ts';
import type { EventDraft } from '../alarms/event.ts';
import type { Cancel, Clock } from '../clock.ts';
import type { StateKeeper } from '../store/saved-states.ts';
import { correctedEvent, steppedEvent } from './clock-events.ts';
import { type Correction, type Dating, datingBy, noteCorrection } from './corrections.ts';
import { type Host, linuxHost, type Verdict } from './host.ts';
import { type ClockView, isSameTime, offsetFor, type Stretch, trustOf } from './trust.ts';

const STATE_NAME = 'clock';
const CORRECTIONS_NAME = 'clock corrections';
/** The system is asked soon after a start or a step, then half as often each time. */
const FIRST_PAUSE: Milliseconds = 2 * SECOND;
const LONGEST_PAUSE: Milliseconds = 10 * MINUTE;
/** Bounds the saved state where two time services fight. Older stretches stay as they are. */
const MOST_STRETCHES = 100;

export interface CorrectableReadings {
  /** The last frame added, committed or not. */
  runningSeq(): number;
  /** Those numbers would mean other frames after a restart. */
  readonly isRenumbered?: boolean;
  /** Adds to the frames' times and clears their mark, atomically with the states saved in the same tick. */
  correct(afterSeq: number, throughSeq: number, offset: Milliseconds): void;
}

export interface TimekeeperParts {
  readonly clock: Clock;
  readonly states: StateKeeper;
  readonly log: Log;
  readonly readings: CorrectableReadings;
  readonly append: (draft: EventDraft) => void;
  /** Lets a correction name the events that it concerns by number. */
  readonly lastEventSeq?: () => number;
  readonly lastEventPosition?: () => number;
  readonly host?: Host;
}

export interface Timekeeper {
  /** Absent on a clock that cannot be wrong. */
  readonly dating?: Dating;
  /** Call before storing each frame: this is where a step is noticed. */
  isSynchronised(): boolean;
  stop(): void;
}

interface Saved {
  readonly bootId: string;
  readonly boot: Stretch[];
  readonly lastConfirmed: number;
}

/** Says whether the clock can be believed, and corrects the readings of this boot once it can. */
export function startTimekeeper(parts: TimekeeperParts): Timekeeper {
  const { clock, states, log, readings, append, lastEventSeq, lastEventPosition } = parts;
  if (!clock.isSystem) return { isSynchronised: () => true, stop() {} };
  const host = parts.host ?? linuxHost();
  const saved = states.load(STATE_NAME) as Saved | undefined;
  const boot = saved?.bootId === host.bootId ? saved.boot : [];
  let lastConfirmed = saved?.lastConfirmed ?? 0;
  const corrections = (states.load(CORRECTIONS_NAME) ?? []) as Correction[];
  let steadyAtBoot = clock.steady() - host.uptime();
  /** The wall time less the steady time. */
  let skew = clock.wall(0);
  let verdict: ClockView['verdict'] = 'awaited';
  let hasWarned = false;
  let questions = 0;
  let cancel: Cancel | undefined;
  /** The steady time from which the clock is known to have run without a step. */
  let unsteppedSince = boot.length > 0 ? steadyAtBoot + boot[boot.length - 1].start.uptime : steadyAtBoot;
  let lastLook = clock.steady();
  if (boot.length > 0 && !isSameTime(boot[boot.length - 1].bootTime, steadyAtBoot + skew)) unsteppedSince = lastLook;

  const isBelieved = (): boolean => boot[boot.length - 1].trust !== 'doubted';

  function save(): void {
    if (boot[boot.length - 1].trust === 'confirmed') lastConfirmed = clock.steady() + skew;
    const kept = readings.isRenumbered ? [] : boot;
    states.save(STATE_NAME, { bootId: host.bootId, boot: kept, lastConfirmed } satisfies Saved);
  }

  function record(draft: Omit<EventDraft, 'time'>): void {
    const time = new Date(clock.steady() + skew).toISOString();
    append({ time, ...draft, ...(!isBelieved() && { clock: 'unsynchronised' }) });
  }

  /** Begins a new stretch if the clock or the trust in it has changed. */
  function review(): void {
    const bootTime = steadyAtBoot + skew;
    const uptime = clock.steady() - steadyAtBoot;
    const trust = trustOf({ bootTime, uptime, verdict, lastConfirmed }, boot);
    const previous = boot.at(-1);
    const step = previous && !isSameTime(previous.bootTime, bootTime) ? bootTime - previous.bootTime : 0;
    if (step !== 0 || trust !== previous?.trust) {
      const start = {
        uptime,
        frame: readings.runningSeq(),
        event: lastEventSeq?.(),
        eventPosition: lastEventPosition?.(),
      };
      if (boot.push({ start, bootTime, correction: 0, trust }) > MOST_STRETCHES) boot.shift();
      if (step !== 0) record(steppedEvent(step));
      if (isBelieved()) correctEarlier();
      save();
    }
    if (isBelieved()) hasWarned = false;
    else if (!hasWarned && verdict !== 'awaited') {
      hasWarned = true;
      log.warn('The clock is not synchronised. Readings are marked, and corrected if it is set before a reboot.');
    }
  }

  function correctEarlier(): void {
    const offsets = boot.slice(0, -1).map((stretch) => offsetFor(stretch, boot));
    for (const [index, offset] of offsets.entries()) {
      if (offset === undefined) continue;
      const stretch = boot[index];
      const end = boot[index + 1].start;
      const isChanged = offset !== 0 || stretch.trust === 'doubted';
      stretch.correction += offset;
      stretch.trust = boot[boot.length - 1].trust;
      if (!isChanged) continue;
      const hasFrames = end.frame > stretch.start.frame;
      if (hasFrames) readings.correct(stretch.start.frame, end.frame, offset);
      if (offset !== 0) states.save(CORRECTIONS_NAME, noteCorrection(corrections, stretch.start, end, offset));
      // The short wait for the system's first answer is no news.
      if (offset !== 0 || hasWarned) record(correctedEvent(stretch, end, offset));
    }
  }

  function ask(pause: Milliseconds): void {
    const question = ++questions;
    const hear = (answer: Verdict): void => {
      // A question that fails does not take back an earlier "no".
      if (answer !== 'unknown' || verdict !== 'unsynchronised') verdict = answer;
      review();
      const isConfirmed = boot[boot.length - 1].trust === 'confirmed';
      cancel = clock.at(clock.steady() + (isConfirmed ? HOUR : pause), () => {
        if (noticeStep()) return;
        if (isConfirmed) save();
        ask(Math.min(2 * pause, LONGEST_PAUSE));
      });
    };
    const answer = host.verdict(unsteppedSince + skew, clock.steady() + skew);
    if (typeof answer === 'string') hear(answer);
    else {
      review();
      void answer.then((late) => {
        if (question === questions && !noticeStep()) hear(late);
      });
    }
  }

  function noticeStep(): boolean {
    const lookBefore = lastLook;
    lastLook = clock.steady();
    if (clock.wall(0) === skew) return false;
    skew = clock.wall(0);
    // A suspend stops the steady time but not the uptime, and so is told from a step.
    const measured = clock.steady() - host.uptime();
    if (!isSameTime(measured, steadyAtBoot)) steadyAtBoot = measured;
    unsteppedSince = lookBefore;
    if (verdict !== 'unsynchronised') verdict = 'awaited';
    cancel?.();
    ask(FIRST_PAUSE);
    return true;
  }

  let isStopped = false;
  ask(FIRST_PAUSE);
  return {
    dating: lastEventPosition && datingBy(corrections, lastEventPosition),
    isSynchronised() {
      if (!isStopped) noticeStep();
      return isBelieved();
    },
    stop() {
      isStopped = true;
      questions++;
      cancel?.();
      save();
    },
  };
}
