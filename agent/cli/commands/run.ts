import type { Command } from 'commander';
import { type ConfigOption, configOption } from '../config-option.ts';
import { counted } from '../output.ts';
import { stopSignal } from '../stop-signal.ts';

export function addRun(program: Command): void {
  program
    .command('run')
    .description('poll, store, detect and forward until stopped')
    .addOption(configOption())
    .option('--verbose', 'log in more detail')
    .action(async (options: ConfigOption & { verbose?: boolean }) => {
      const stopping = stopSignal();
      const { loadConfig } = await import('../../config/config.ts');
      const { startAgent } = await import('../../agent.ts');
      const { systemClock } = await import('../../clock.ts');
      const { stderrLog } = await import('../../log.ts');
      const { describeEvent } = await import('../../alarms/event.ts');
      const { overloads } = await import('../../commissioning/bus-load.ts');

      const config = loadConfig(options.config);
      const log = stderrLog(options.verbose ?? false);
      for (const warning of [...config.warnings, ...overloads(config.polling)]) log.warn(warning);
      const agent = await startAgent(config, {
        clock: systemClock(),
        log,
        onEvent: (event) => log.info(describeEvent(event)),
      });
      const { version, devices, monitors } = agent.status();
      const work = `${counted(devices.length, 'device')} and ${counted(monitors.length, 'monitor')}`;
      log.info(`Picket ${version} is running as ${config.gateway.id}, with ${work}.`);

      log.info(`Stopping on ${await stopping}.`);
      await agent.stop();
    });
}
