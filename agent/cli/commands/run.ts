import { resolve } from 'node:path';
import type { Command } from 'commander';
import { handover } from '../../updates/handover.ts';
import { type ConfigOption, configOption } from '../config-option.ts';
import { stopSignal } from '../stop-signal.ts';

export function addRun(program: Command): void {
  program
    .command('run')
    .description('poll, store, detect and forward until stopped; SIGHUP reloads the configuration')
    .addOption(configOption())
    .option('--verbose', 'log in more detail')
    .action(async ({ config: configFile, verbose = false }: ConfigOption & { verbose?: boolean }) => {
      let isStopping = false;
      const stopping = stopSignal().finally(() => {
        isStopping = true;
      });
      // Unheard, a reload that comes during the start would end the process.
      process.on('SIGHUP', () => {});
      const { optimiseAsNeeded } = await import('../../optimisers.ts');
      optimiseAsNeeded(configFile);
      const { stderrLog } = await import('../../log.ts');
      const { loadUpdateSite } = await import('../../updates/site.ts');
      const { hasState } = await import('../../updates/state.ts');
      const log = stderrLog(verbose);
      const args = ['run', '-c', resolve(configFile), ...(verbose ? ['--verbose'] : [])];
      const site = loadUpdateSite(configFile);
      if (!handover() && site.keys.length > 0 && hasState(site)) {
        const { launchRelease } = await import('../../updates/launcher.ts');
        await launchRelease({ site, args, log, isStopping: () => isStopping });
        if (isStopping) return;
      }
      const { runAgent } = await import('../../run-agent.ts');
      await runAgent({ configFile, args, site, log, stopping });
    });
}
