import { type Command, Option } from 'commander';
import { InputError } from '../../../foundation/errors.ts';
import { suggest } from '../../../foundation/suggestion.ts';
import { SITES } from '../../demo/sites.ts';

export function addDemo(program: Command): void {
  const names = Object.keys(SITES);
  program
    .command('demo')
    .description('Run the agent against a simulated site, through an outage and a fault')
    .argument('[SITE]', `one of: ${names.join(', ')}`, names[0])
    .option('--exit', 'end after the story, even in a terminal')
    .addOption(new Option('--stay', 'run on after the story, even outside a terminal').conflicts('exit'))
    .action(async (typed: string, options: { exit?: boolean; stay?: boolean }) => {
      const name = typed.toLowerCase();
      if (!names.includes(name)) throw new InputError(`There is no demo site "${typed}". ${suggest(typed, names)}`);
      const { runDemo } = await import('../../demo/demo.ts');
      const ending = options.stay || process.stdout.isTTY ? 'stay' : 'stay if visited';
      await runDemo(await SITES[name](), options.exit ? 'exit' : ending);
    });
}
