import type { Milliseconds } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { splitList } from '../../../foundation/typed-list.ts';
import type { BrokerOptions } from '../../cli/commands/fleet/broker-options.ts';
import { printLines } from '../../cli/output.ts';
import { isGatewayId } from '../office/ask.ts';
import { type Office, withOffice } from '../office/office.ts';
import { checkPatterns, matchesSites } from '../office/site-patterns.ts';
import { followSites, type Site } from '../office/sites.ts';
import { printableLines } from '../office/terminal-text.ts';
import { BrokerStore } from './broker-store.ts';
import { type Parcel, parcelOf } from './parcel.ts';
import { printResult, type RolloutResult, type SiteOutcome } from './result.ts';
import { type RolloutOptions, rollOut } from './roll-out.ts';
import { standingOf } from './standing.ts';
import { pushTemplate, type TemplateOptions } from './template-push.ts';

export interface PushOptions extends BrokerOptions, Partial<TemplateOptions> {
  readonly first?: string;
  readonly timeout: Milliseconds;
  readonly cancel?: boolean;
}

const MOST_RELEASE_MIB = 400;

function checkUsage(file: string | undefined, options: PushOptions): void {
  const { template, values, key, version, model, cancel, dryRun } = options;
  if ([file, template, cancel].filter((mode) => mode !== undefined).length !== 1)
    throw new InputError('Give one of: a release file, --template with --values, or --cancel.');
  if (template === undefined && (values ?? key ?? version ?? model) !== undefined)
    throw new InputError('--values, --key, --version and --model go with --template.');
  if (template !== undefined && values === undefined) throw new InputError('--template needs --values, a CSV file.');
  if (template !== undefined && key === undefined && !dryRun)
    throw new InputError('--template needs --key, to sign with.');
  if (cancel && dryRun) throw new InputError('--cancel has no --dry-run.');
}

/** The known sites that `patterns` name. A pattern that names none is a slip of the pen. */
function named(option: string, patterns: readonly string[] | undefined, known: string[]): string[] {
  checkPatterns(option, patterns, known, 'this push');
  return known.filter((id) => matchesSites(patterns, id));
}

function firstOf(text: string | undefined, sites: ReadonlyMap<string, Site>): RolloutOptions['first'] {
  if (text === undefined) return undefined;
  if (/^0*[1-9]\d*$/.test(text)) return Number(text);
  const patterns = splitList(text);
  if (patterns.length === 0 || /^-?\d+$/.test(text)) throw new InputError('--first takes a count from 1, or sites.');
  return named('--first', patterns, [...sites.keys()]);
}

async function pushFile(
  office: Office,
  parcel: Parcel,
  options: PushOptions,
  rollout: RolloutOptions,
): Promise<RolloutResult> {
  const { sites } = rollout;
  const addressed = parcel.manifest.gateways?.filter(isGatewayId);
  const ids = named('--sites', options.sites, addressed ?? [...sites.keys()].sort());
  if (ids.length === 0) throw new InputError(`No gateway has reported to the broker at ${office.address}.`);
  const parcels = new Map<string, Parcel>();
  const others: Record<string, SiteOutcome> = {};
  for (const id of ids) {
    const standing = standingOf(id, sites.get(id), parcel);
    const isGuarded = parcel.slots.includes('config') && !matchesSites(options.overwrite ?? [], id);
    if (!standing && isGuarded && sites.get(id)?.edited)
      others[id] = { state: 'blocked', reason: 'its installed file was edited at the site' };
    else if (options.dryRun) others[id] = standing ?? { state: 'due' };
    else parcels.set(id, parcel);
  }
  const result = options.dryRun ? undefined : await rollOut(office, parcels, rollout);
  return { ...result, sites: { ...others, ...result?.sites } };
}

async function cancel(office: Office, { sites, json }: PushOptions): Promise<void> {
  const store = await new BrokerStore(office).read();
  const withdrawn = await store.withdraw((id) => matchesSites(sites, id));
  await store.sweep();
  const lines = [...withdrawn].map(([id, versions]) => printableLines(`${id}: withdrew ${versions.join(', ')}.`));
  if (json) await printLines([JSON.stringify({ withdrawn: Object.fromEntries(withdrawn) })]);
  else await printLines(lines.length > 0 ? lines : ['No release was waiting.']);
}

export async function push(file: string | undefined, options: PushOptions): Promise<void> {
  checkUsage(file, options);
  const parcel = file === undefined ? undefined : parcelOf(readUserFile(file, MOST_RELEASE_MIB), file);
  await withOffice(options, async (office) => {
    if (options.cancel) return cancel(office, options);
    const sites = await followSites(office);
    const rollout = { sites, timeout: options.timeout, first: firstOf(options.first, sites) };
    const result = parcel
      ? await pushFile(office, parcel, options, rollout)
      : await pushTemplate(office, options as TemplateOptions, rollout);
    await printResult(result, options.json, options.dryRun);
  });
}
