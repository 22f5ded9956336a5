import { type Command, Option } from 'commander';
import { DATE_ORDERS, ENCODINGS } from '../datafiles/options.ts';

/** As typed. */
export interface DataOptions {
  readonly time?: string;
  readonly interval?: string;
  readonly dateOrder?: (typeof DATE_ORDERS)[number];
  readonly timezone?: string;
  readonly decimal?: 'point' | 'comma';
  readonly missing?: string;
  readonly encoding?: (typeof ENCODINGS)[number];
  readonly sheet?: string;
  readonly tag?: string;
  readonly value?: string;
  readonly good?: readonly string[];
}

/** The options of every command that reads a data file. */
export function addDataOptions(command: Command): Command {
  return command
    .hook('preAction', async () => (await import('../optimisers.ts')).optimiseForSpeed())
    .optionsGroup('Where a data file is unclear:')
    .option('--time <column>', 'the time column')
    .option('--interval <duration>', 'the time between rows, for a file without times: 1s, 15m')
    .addOption(new Option('--date-order <order>', 'the order of day, month and year').choices(DATE_ORDERS))
    .option('--timezone <zone>', 'for times without a zone: Europe/Oslo, +01:00 (default: UTC)')
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['point', 'comma']))
    .option('--missing <numbers>', 'numbers that mean "no reading", or "none" (default: -9999 and the like)')
    .addOption(new Option('--encoding <name>', 'of a text file (default: utf-8)').choices(ENCODINGS))
    .option('--sheet <name>', "the workbook's sheet (default: the one with most rows of numbers)")
    .option('--tag <column>', 'with one reading a row: the column that names the signal, or "none"')
    .option('--value <column>', 'with one reading a row: the column of values')
    .option('--good <codes>', 'the codes in a quality column that mark a good value', (list) => list.split(','));
}
