import type { Command } from 'commander';
import { InputError, OperationError } from '../../../foundation/errors.ts';
import { type ConfigOption, configOption } from '../config-option.ts';
import { printLines } from '../output.ts';

export interface ActionOptions {
  readonly all?: boolean;
  readonly asset?: string;
}

/** What was typed, as the fields of an operator's action. */
export function actionFields(
  action: string,
  named: string | undefined,
  { all, asset, ...options }: ActionOptions,
): Record<string, unknown> {
  if (action === 'ack' && !named === !all) throw new InputError('Name a monitor or an alarm, or give --all.');
  return { target: named ?? asset, ...options };
}

/** Declares the operator's actions, here and under `fleet`. `begin` makes the command, with what says where it acts. */
export function declareActions(begin: (name: string) => Command): void {
  const add = (name: string, target: string, description: string): Command =>
    begin(name)
      .argument(target)
      .description(description)
      .option(
        '--by <name>',
        'who does it, for the journal',
        process.env.SUDO_USER ?? process.env.USER ?? `user ${process.getuid?.()}`,
      )
      .option('--reason <text>', 'why, for the journal');

  add('ack', '[monitor-or-alarm]', 'acknowledge a standing alarm, or mark an alarm as normal')
    .option('--all', 'every standing alarm')
    .option('--normal', 'nothing was wrong: the model learns from this episode');
  add('shelve', '<monitor>', "hold a monitor's new alarms for a time")
    .option('--for <duration>', 'such as 8h; 90d at most')
    .option('--end', 'take it off the shelf now');
  add('maintenance', '[asset]', 'pause learning and all but limit and state alarms, for an asset or the whole site')
    .option('--asset <name>', 'the same as the argument')
    .option('--for <duration>', 'such as 4h; 90d at most')
    .option('--end', 'end it now');
  add('relearn', '<monitor>', 'learn a new baseline, as after a sensor swap; the previous model is kept').option(
    '--restore',
    'go back to the previous model',
  );
}

export function addOperatorCommands(program: Command): void {
  declareActions((action) =>
    program
      .command(action)
      .addOption(configOption())
      .action(async (named: string | undefined, { config, ...options }: ConfigOption & ActionOptions) => {
        const { loadGateway } = await import('../../config/gateway.ts');
        const { askAgent } = await import('../../control/socket.ts');
        const request = { action, ...actionFields(action, named, options) };
        const outcome = await askAgent<string>(loadGateway(config).dataDir, 'operate', request);
        if (outcome === undefined)
          throw new OperationError(`No agent is running for ${config}. Start it, then try again.`);
        await printLines([outcome]);
      }),
  );
}
