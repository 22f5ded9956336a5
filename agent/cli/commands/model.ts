import type { Command } from 'commander';

export function addModel(program: Command): void {
  program
    .command('model')
    .description('look into model files')
    .command('show')
    .description('describe a model: its inputs, what it learnt from, its threshold and its false-alarm rate')
    .argument('<model>', 'a model file from "picket train"')
    .option('--json', 'print JSON')
    .action(async (path: string, options: { json?: boolean }) => {
      const { showModel } = await import('../../workbench/model-show.ts');
      await showModel(path, options);
    });
}
