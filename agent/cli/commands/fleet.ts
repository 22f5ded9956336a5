import type { Command } from 'commander';

const COMMANDS: readonly ((fleet: Command) => void)[] = [
  // In the order of the help.
];

export function addFleet(program: Command): void {
  const fleet = program.command('fleet').description('see and change many gateways through their broker');
  for (const add of COMMANDS) add(fleet);
}
