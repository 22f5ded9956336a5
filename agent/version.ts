import manifest from '../package.json' with { type: 'json' };
import { handover } from './updates/handover.ts';

/** Released code goes by its release's version. */
export const VERSION: string = handover()?.version ?? manifest.version;
