import type { Command } from 'commander';
import type { EvaluateOptions } from '../../workbench/evaluate.ts';
import { addDataOptions } from '../data-options.ts';
import { addReplayOptions } from './detect.ts';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score a model or a configured monitor against labelled faults')
    .argument('<data...>', 'data files; each is a separate run')
    .requiredOption('--label <column>', 'non-zero where a row is abnormal')
    .option(
      '--grace <duration>',
      "how far outside a fault an alarm still belongs to it (default: 5 of the model's rows)",
    )
    .option(
      '--sweep <name[=values]>',
      'vary threshold, tau, window, vote or step over a list or from:to:step; may be repeated',
      collect,
    )
    .option('--train <data>', 'training data for a sweep of the window; may be repeated', collect)
    .option('--set <key=value>', 'a setting that holds throughout a sweep; may be repeated', collect)
    .option('--json', 'print JSON');
  addDataOptions(addReplayOptions(command)).action(async (paths: string[], options: EvaluateOptions) => {
    const { evaluateOnFiles } = await import('../../workbench/evaluate.ts');
    await evaluateOnFiles(paths, options);
  });
}
