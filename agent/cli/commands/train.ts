import type { Command } from 'commander';
import type { TrainOptions } from '../../workbench/train.ts';
import { addDataOptions } from '../data-options.ts';

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('fit a detector to normal history, and write a model file')
    .argument('<data...>', 'data files; each is a separate run')
    .requiredOption('--out <model>', 'the model file to write')
    .option('--kind <kind>', 'the detector, such as sensor-check or discord (default: auto, which chooses)')
    .option('--false-alarms <n>', 'how many false alarms a month are acceptable (default: 1)')
    .option('--columns <list>', 'the inputs, separated by commas (default: every numeric column)')
    .option(
      '--label <column>',
      'non-zero where a row is abnormal, and so is left out, or learnt from by a supervised kind',
    )
    .option('--when <column>', 'non-zero while the machine runs; other rows are not judged')
    .option('--set <key=value>', 'a setting; may be repeated', (pair, pairs: string[] = []) => [...pairs, pair]);
  addDataOptions(command).action(async (paths: string[], options: TrainOptions) => {
    const { trainOnFiles } = await import('../../workbench/train.ts');
    await trainOnFiles(paths, options);
  });
}
