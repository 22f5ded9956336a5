import type { ModelGate } from '../model.ts';

export interface GateState {
  running: boolean;
  startedAt: number;
}

/** Lets readings through while the machine runs and is past its start. Its last seen state stands until the next. */
export class Gate {
  readonly state: GateState;
  private readonly settings: ModelGate | undefined;

  constructor(settings: ModelGate | undefined, state: GateState = { running: false, startedAt: 0 }) {
    this.settings = settings;
    this.state = state;
  }

  /** Takes the machine's state, NaN if unseen, and says whether it has just stopped. */
  stops(time: number, reading: number): boolean {
    if (!this.settings || !Number.isFinite(reading)) return false;
    const wasRunning = this.state.running;
    this.state.running = reading !== 0;
    if (!wasRunning || time < this.state.startedAt) this.state.startedAt = time;
    return wasRunning && !this.state.running;
  }

  admits(time: number, values: ArrayLike<number>): boolean {
    if (this.settings && !(this.state.running && time - this.state.startedAt >= this.settings.blank)) return false;
    for (let input = 0; input < values.length; input++) if (Number.isFinite(values[input])) return true;
    return false;
  }
}
