import { InputError } from '../../foundation/errors.ts';
import type { Event } from '../alarms/event.ts';
import type { Cancel } from '../clock.ts';
import type { DemoPanel } from '../web/api.ts';
import type { Routes } from '../web/route.ts';
import { LONGEST_DETECTION } from './site.ts';
import type { Stage } from './stage.ts';

/** A shelf of 4 h lasts 4 minutes, and a site that is polled every 10 minutes gives a reading every 10 s. */
export const CALM_SPEED = 60;
/** The most, while a shelf or maintenance would run out with the hurry. */
const SILENCED_SPEED = 600;
export const DEAD_DEVICE = 'device-dead';

type Parts = Pick<Stage, 'site' | 'clock' | 'narrator' | 'simulation' | 'receiver' | 'agent'>;

/**
 * What a visitor can do to the site, and the pace that suits a visitor: time hurries from a fault to its alarm and
 * from a repair to the all-clear, and is otherwise calm.
 */
export class Controls {
  readonly #parts: () => Parts;
  readonly #isLocked: boolean;
  readonly #taken = new AbortController();
  /** Aborts when the story must give way. */
  readonly taken = this.#taken.signal;
  /** Whether the site's `fragile` device is without power. */
  isDeviceDead = false;
  #awaitsAlarm = false;
  #cancelHurry: Cancel | undefined;

  readonly routes: Routes = {
    'GET /api/demo': () => ({ json: this.#panel() }),
    'POST /api/demo': ({ body }) => {
      this.#carryOut(body);
      return { json: this.#panel() };
    },
  };

  constructor(parts: () => Parts, isLocked: boolean) {
    this.#parts = parts;
    this.#isLocked = isLocked;
  }

  /** Ends the story, if it is still being told, and calms the pace. */
  take(): void {
    this.#taken.abort();
    this.#awaitsAlarm = false;
    this.#cancelHurry?.();
    this.#parts().clock.setSpeed(CALM_SPEED);
  }

  see({ type, by }: Event): void {
    // Only an operator's action names who did it.
    if (by !== undefined || (this.#awaitsAlarm && (type === 'alarm.raised' || type === 'alarm.held'))) this.take();
  }

  #hurryTo(awaited: 'alarm' | 'all-clear'): void {
    const { site, clock, agent } = this.#parts();
    this.take();
    this.#awaitsAlarm = awaited === 'alarm';
    clock.setSpeed(agent.status().silences.length > 0 ? Math.min(site.speed, SILENCED_SPEED) : site.speed);
    const check = (beatsLeft: number): void => {
      const { alarms, held } = agent.status();
      const isClear = awaited === 'all-clear' && alarms.length + held.length === 0;
      // Some faults rightly raise nothing.
      if (isClear || beatsLeft === 0) this.take();
      else this.#cancelHurry = clock.at(clock.steady() + site.beat, () => check(beatsLeft - 1));
    };
    check(LONGEST_DETECTION);
  }

  #labels(): Record<string, string> {
    const { faults, fragile } = this.#parts().site;
    return { ...faults, [DEAD_DEVICE]: `${fragile.name} loses power, and stops answering` };
  }

  #panel(): DemoPanel & { readonly speed: number } {
    const { site, simulation, receiver, clock } = this.#parts();
    const faults = Object.entries(this.#labels()).map(([id, label]) => ({
      id,
      label,
      active: id === DEAD_DEVICE ? this.isDeviceDead : simulation.faults.has(id),
    }));
    return { title: site.title, faults, linkUp: receiver.isReachable(), speed: clock.speed() };
  }

  #carryOut(request: unknown): void {
    if (this.#isLocked) throw new InputError('This demo ends with its story. Start it without --exit to take control.');
    const { narrator, simulation, receiver } = this.#parts();
    const { fault, repair, link } = Object(request);
    const labels = this.#labels();
    if (typeof fault === 'string' && Object.hasOwn(labels, fault)) {
      if (fault === DEAD_DEVICE) this.isDeviceDead = true;
      else simulation.faults.add(fault);
      narrator.tell('site', `${labels[fault]}.`);
      this.#hurryTo('alarm');
    } else if (repair === true) {
      this.isDeviceDead = false;
      simulation.faults.clear();
      narrator.tell('site', 'Every fault ends.');
      this.#hurryTo('all-clear');
    } else if (typeof link === 'boolean') {
      if (link) receiver.restore();
      else receiver.cut();
      narrator.tell('link', link ? 'The link returns.' : 'The link drops.');
      if (!this.taken.aborted) this.take();
    } else {
      const ids = Object.keys(labels).join(', ');
      throw new InputError(`Send {"repair":true}, {"link":true}, {"link":false}, or {"fault":ID} with one of: ${ids}.`);
    }
  }
}
