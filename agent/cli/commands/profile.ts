import { type Command, Option } from 'commander';
import type { ImportOptions } from '../../profiles/import/options.ts';
import { printLines } from '../output.ts';

const choiceOption = (flags: string, description: string, words: string[]): Option =>
  new Option(flags, description).choices(words);

export function addProfile(program: Command): void {
  const profile = program
    .command('profile')
    .description('list and show instrument profiles, or make one from a CSV file');
  profile
    .command('list')
    .description('list the profiles that ship with Picket')
    .action(async () => {
      const { catalogueLines } = await import('../../profiles/catalogue.ts');
      await printLines(catalogueLines());
    });
  profile
    .command('show <name>')
    .description('print a shipped profile, to read or to copy')
    .action(async (name: string) => {
      const { readShipped } = await import('../../profiles/shipped.ts');
      process.stdout.write(readShipped(name));
    });
  profile
    .command('import <file>')
    .description('make a profile from a Modbus register list in a CSV file')
    .option('--out <file>', 'the profile to write; stdout if left out')
    .option('--force', 'replace that file if it exists')
    .addOption(
      choiceOption('--base <base>', 'what the list calls the first holding register', ['0', '1', '40001', '400001']),
    )
    .addOption(choiceOption('--table <table>', 'for rows that name none', ['holding', 'input', 'coil', 'discrete']))
    .addOption(choiceOption('--order <order>', 'for wide values that name none', ['ABCD', 'CDAB', 'BADC', 'DCBA']))
    .addOption(choiceOption('--scale <use>', 'what to do with the scale column', ['multiply', 'divide']))
    .option('--address-column <header>', 'the column to use, where several hold addresses')
    .action(async (file: string, options: ImportOptions) => {
      const { importProfile } = await import('../../profiles/import/import.ts');
      importProfile(file, options);
    });
}
