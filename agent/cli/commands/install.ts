import type { Command } from 'commander';
import type { InstallOptions } from '../../service/install.ts';

export function addInstall(program: Command): void {
  program
    .command('install')
    .description('set up this executable as a systemd service; never overwrites a configuration')
    .option('--root <folder>', 'only stage the files under this folder, such as a mounted image')
    .option('--remove', 'remove the service and the executable; keep the data and the configuration')
    .action(async (options: InstallOptions) => {
      const { install } = await import('../../service/install.ts');
      await install(options);
    });
}
