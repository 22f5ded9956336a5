import type { Command } from 'commander';
import { addActions } from './fleet/act.ts';
import { addFleetEvents } from './fleet/events.ts';
import { addFetch } from './fleet/fetch.ts';
import { addFleetForget } from './fleet/forget.ts';
import { addPush } from './fleet/push.ts';
import { addRender } from './fleet/render.ts';
import { addRevert } from './fleet/revert.ts';
import { addFleetStatus } from './fleet/status.ts';
import { addWatch } from './fleet/watch.ts';

const COMMANDS: readonly ((fleet: Command) => void)[] = [
  // In the order of the help.
  addFleetStatus,
  addFleetEvents,
  addFleetForget,
  addFetch,
  addWatch,
  addActions,
  addRender,
  addPush,
  addRevert,
];

export function addFleet(program: Command): void {
  const fleet = program.command('fleet').description('see and change many gateways through their broker');
  for (const add of COMMANDS) add(fleet);
}
