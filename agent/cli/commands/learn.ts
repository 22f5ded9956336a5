import type { Command } from 'commander';

/** The agent runs this itself, to train a model in a process of its own. */
export function addLearn(program: Command): void {
  program.command('learn', { hidden: true }).action(async () => {
    const { serveJob } = await import('../../learning/training-process.ts');
    await serveJob();
  });
}
