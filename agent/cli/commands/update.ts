import { openSync, rmSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { InputError } from '../../../foundation/errors.ts';
import { becomeOwnerOf } from '../../service/data-owner.ts';
import { type ConfigOption, configOption } from '../config-option.ts';
import { printLines } from '../output.ts';

async function apply(source: string, { config }: ConfigOption): Promise<void> {
  const { loadUpdateSite } = await import('../../updates/site.ts');
  const { stageRelease } = await import('../../updates/staging.ts');
  const site = loadUpdateSite(config);
  const isUrl = /^https?:\/\//i.test(source);
  if (!isUrl && !statSync(source, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`There is no file ${source}.`);
  // Opened first, since the service's user may not be let into the folder that holds it.
  const local = isUrl ? undefined : `/proc/self/fd/${openSync(source, 'r')}`;
  becomeOwnerOf(site.dataDir);
  const file =
    local ??
    (await (await import('../../updates/transport/https.ts')).downloadRelease(source, site, { ca: site.fetching.ca }));
  const { version, isAgentRunning } = await stageRelease(file, site)
    .catch((error) => Promise.reject(error instanceof InputError ? new InputError(`Refused. ${error.message}`) : error))
    .finally(() => local ?? rmSync(file, { force: true }));
  await printLines([
    `Release ${version} is verified and staged. Its trial starts ${isAgentRunning ? 'now' : 'with the next "picket run"'}.`,
  ]);
}

export function addUpdate(program: Command): void {
  const update = program.command('update').description('apply a signed release, roll it back, or see what is active');
  update
    .command('apply')
    .description('verify and stage a release; a running agent then starts its trial')
    .argument('<file-or-url>', 'a file from "release pack", or its https:// address')
    .addOption(configOption())
    .action(apply);
  update
    .command('rollback')
    .description('take back the newest release, and mark it as failed')
    .addOption(configOption())
    .action(async ({ config }: ConfigOption) => {
      const { loadUpdateSite } = await import('../../updates/site.ts');
      const { rollBack } = await import('../../updates/overview.ts');
      const site = loadUpdateSite(config);
      becomeOwnerOf(site.dataDir);
      await printLines([await rollBack(site)]);
    });
  update
    .command('status')
    .description('show the active, staged and failed versions')
    .addOption(configOption())
    .option('--json', 'print one JSON object')
    .action(async ({ config, json }: ConfigOption & { json?: boolean }) => {
      const { loadUpdateSite } = await import('../../updates/site.ts');
      const { describeOverview, overviewOf } = await import('../../updates/overview.ts');
      const overview = overviewOf(loadUpdateSite(config));
      await printLines(json ? [JSON.stringify(overview)] : describeOverview(overview));
    });
}
