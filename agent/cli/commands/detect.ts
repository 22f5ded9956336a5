import type { Command } from 'commander';
import type { DetectOptions } from '../../workbench/detect.ts';
import { addDataOptions } from '../data-options.ts';

/** What a file is replayed through, and which of its columns are used. */
export function addReplayOptions(command: Command): Command {
  return command
    .option('--model <model>', 'a model file from "picket train"')
    .option('--monitor <name>', 'replay this configured monitor instead')
    .option('-c, --config <file>', 'the configuration file for --monitor (default: picket.yaml)')
    .option('--columns <list>', "the columns to use as the model's inputs, in its order")
    .option('--when <column>', 'the column that is non-zero while the machine runs');
}

export function addDetect(program: Command): void {
  const command = program
    .command('detect')
    .description('replay a data file through a model or a configured monitor, and print its alarms')
    .argument('<data>', 'a data file, such as one from "picket export"')
    .option('--scores <file>', 'write time,score,alarm for each time to this CSV file')
    .option('--repair', 'add the inputs to the scores file, with faulty and missing stretches estimated and marked')
    .option('--report <file>', 'write the signals, score and alarms to this self-contained HTML page');
  addDataOptions(addReplayOptions(command)).action(async (path: string, options: DetectOptions) => {
    const { detectInFile } = await import('../../workbench/detect.ts');
    await detectInFile(path, options);
  });
}
