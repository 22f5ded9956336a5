import type { Frame } from '../../drivers/frame.ts';

/** Whatever looks at frames and may raise an alarm. */
export interface Watcher {
  /** The `monitor` of its events. */
  readonly name: string;
  /** Only frames of these feeds are passed to it. */
  readonly feeds: readonly string[];
  see(frame: Frame): void;
  stop?(): void;
}
