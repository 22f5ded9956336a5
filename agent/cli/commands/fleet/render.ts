import type { Command } from 'commander';
import type { RenderOptions } from '../../../fleet/configs/render.ts';
import { printLines } from '../../output.ts';
import { sitesOption } from './broker-options.ts';

export function addRender(fleet: Command): void {
  fleet
    .command('render')
    .description("write and check each site's configuration, for a first install")
    .requiredOption('--template <file>', 'a configuration with <<column>> for what differs')
    .requiredOption('--values <file>', 'a CSV or .xlsx file with a row for each site')
    .requiredOption('--out <folder>', 'where to write ID.yaml')
    .option('--sheet <name>', 'which sheet of a workbook')
    .addOption(sitesOption())
    .action(async (options: RenderOptions & { out: string }) =>
      printLines([await (await import('../../../fleet/configs/write-files.ts')).writeConfigs(options)]),
    );
}
