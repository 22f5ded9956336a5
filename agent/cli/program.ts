import { Command } from 'commander';
import { VERSION } from '../version.ts';
import { addCheck } from './commands/check.ts';
import { addDemo } from './commands/demo.ts';
import { addDetect } from './commands/detect.ts';
import { addDiscords } from './commands/discords.ts';
import { addEvaluate } from './commands/evaluate.ts';
import { addEvents } from './commands/events.ts';
import { addExport } from './commands/export.ts';
import { addFleet } from './commands/fleet.ts';
import { addInit } from './commands/init.ts';
import { addInspect } from './commands/inspect.ts';
import { addInstall } from './commands/install.ts';
import { addLearn } from './commands/learn.ts';
import { addModel } from './commands/model.ts';
import { addOperatorCommands } from './commands/operator.ts';
import { addProfile } from './commands/profile.ts';
import { addQuery } from './commands/query.ts';
import { addRead } from './commands/read.ts';
import { addRelease } from './commands/release.ts';
import { addRun } from './commands/run.ts';
import { addScan } from './commands/scan.ts';
import { addSimulate } from './commands/simulate.ts';
import { addStatus } from './commands/status.ts';
import { addTrain } from './commands/train.ts';
import { addUpdate } from './commands/update.ts';

/** Each command loads its work only when it is run, so that the agent carries no code of the workbench. */
export function createProgram(): Command {
  const program = new Command('picket')
    .description('Polls field instruments, keeps their readings, detects anomalies offline and forwards alarms.')
    .version(VERSION)
    // Or `release pack --version` would print the program's own.
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see the options, such as -c for the configuration file.')
    .exitOverride();
  for (const add of [
    addRun,
    addDemo,
    addSimulate,
    addInit,
    addScan,
    addCheck,
    addRead,
    addProfile,
    addStatus,
    addExport,
    addEvents,
    addOperatorCommands,
    addInspect,
    addTrain,
    addDetect,
    addDiscords,
    addEvaluate,
    addModel,
    addInstall,
    addRelease,
    addUpdate,
    addFleet,
    addLearn,
    addQuery,
  ])
    add(program);
  return program;
}
