import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';

const SHORTEST: Milliseconds = 500;
const LONGEST: Milliseconds = 2 * MINUTE;
const SHARE_OF_OUTAGE = 0.1;

/**
 * How long to wait before trying again. The wait follows the outage's age rather than a count of attempts, so it
 * never adds more than a tenth to an outage. The jitter keeps a fleet from returning all at once.
 */
export function retryDelay(outage: Milliseconds, draw = Math.random()): Milliseconds {
  const ceiling = Math.min(LONGEST, Math.max(SHORTEST, outage * SHARE_OF_OUTAGE));
  return (ceiling * (1 + draw)) / 2;
}
