import { hash, type KeyObject, sign } from 'node:crypto';
import { InputError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import { printLines } from '../../cli/output.ts';
import { readPrivateKey } from '../../updates/keys.ts';
import { isNewer, VERSION_PATTERN } from '../../updates/manifest.ts';
import { checkVersion, type PackedPart, packFiles } from '../../updates/pack.ts';
import { recordFailure, recordSent, reviewLedger } from '../configs/history.ts';
import { type PlanOptions, planConfigs } from '../configs/plan.ts';
import type { SitePlan } from '../configs/site-plan.ts';
import { describePlans } from '../configs/wording.ts';
import type { Office } from '../office/office.ts';
import type { Site } from '../office/sites.ts';
import { BrokerStore } from './broker-store.ts';
import { configParcels } from './parcel.ts';
import type { RolloutResult, SiteOutcome } from './result.ts';
import { type RolloutOptions, rollOut } from './roll-out.ts';

export interface TemplateOptions extends Omit<PlanOptions, 'key'> {
  readonly key?: string;
  readonly version?: string;
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

/** Holds the version and digest of the last template push, which is how a second run knows that it is the same. */
const LAST_PUSH = 'picket-releases/last-push';

/** Keyed, because gateways may read it and the files may hold secrets. Other `--sites` make another push. */
function digestOf(
  { template, values, sheet, sites }: TemplateOptions,
  models: readonly PackedPart[],
  key: KeyObject,
): string {
  const files = [template, values].map((path) => hash('sha256', readUserFile(path, 64)));
  const inputs = JSON.stringify(['picket push', files, sheet, sites?.toSorted(), models.map(({ part }) => part)]);
  return hash('sha256', sign(null, Buffer.from(inputs), key));
}

async function versionPushedAs(office: Office, digest: string): Promise<string | undefined> {
  let last: string[] = [];
  const unsubscribe = await office.subscribe(LAST_PUSH, (payload) => {
    last = payload.toString().split(' ');
  });
  unsubscribe();
  return last[1] === digest && VERSION_PATTERN.test(last[0]) ? last[0] : undefined;
}

/** Above `floors` and every site's configuration, and clear of code's versions: a gateway bars a failed version whatever a release holds. */
export function nextFreeVersion(floors: readonly (string | undefined)[], sites: Iterable<Site>): string {
  const fleet = [...sites];
  const taken = new Set(
    fleet.flatMap(({ version, trial, staged = [], models = {}, failed = {} }) => [
      version,
      trial,
      ...staged,
      ...Object.values(models),
      ...Object.keys(failed),
    ]),
  );
  let version = '0.0.0';
  for (const floor of [...floors, ...fleet.map(({ config }) => config)])
    if (floor && VERSION_PATTERN.test(floor) && isNewer(floor, version)) version = floor;
  do version = version.replace(/\d+$/, (patch) => String(Number(patch) + 1));
  while (taken.has(version));
  return version;
}

/** Renders, checks and signs each site's configuration, and rolls out those that differ. */
export async function pushTemplate(
  office: Office,
  options: TemplateOptions,
  rollout: RolloutOptions,
): Promise<RolloutResult> {
  const { sites } = rollout;
  if (options.version !== undefined) checkVersion(options.version);
  const key = options.key === undefined ? undefined : readPrivateKey(options.key);
  const models = packFiles({ model: options.model });
  const ledger = [...reviewLedger(options.template, sites).values()].flatMap(({ sent }) => sent);
  const plans = await planConfigs(office, sites, { ...options, key });
  if (!options.json) await printLines(describePlans(plans));
  const due = plans.filter(({ state }) => state === 'due');
  const outcomeOf = ({ state, notes }: SitePlan): SiteOutcome => ({
    state: state === 'unchanged' ? 'current' : state,
    reason: state === 'blocked' ? notes[0] : undefined,
  });
  const planned = Object.fromEntries(
    plans.map((plan) => [plan.id, { ...outcomeOf(plan), differences: plan.differences }]),
  );
  if (options.dryRun || !key) return { sites: planned };

  // What has been taken since the last push is cleared away, even if nothing is due now.
  const store = await new BrokerStore(office).read();
  await store.withdraw((id, { slots }) => planned[id]?.state === 'current' && slots.join() === 'config');
  await store.sweep();
  if (due.length === 0) return { sites: planned };

  const digest = digestOf(options, models, key);
  const inUse = due.flatMap(({ id }) => {
    const site = sites.get(id);
    return [site?.config, ...models.map(({ part }) => site?.models?.[part.name])];
  });
  const sent = ledger.map(({ version }) => version);
  // Where the broker has lost its record, the ledger still knows a push that has only offline sites left.
  const isResent = models.length === 0 && due.every(({ waiting }) => waiting === due[0].waiting);
  const earlier = (await versionPushedAs(office, digest)) ?? (isResent ? due[0].waiting : undefined);
  const canResume =
    earlier !== undefined &&
    !ledger.some(({ version, restores }) => version === earlier && restores) &&
    inUse.every((other) => !other || isNewer(earlier, other)) &&
    due.every(({ latestVersion = earlier }) => !isNewer(latestVersion, earlier)) &&
    [...sites.values()].every(({ failed }) => failed?.[earlier] === undefined);
  const free = nextFreeVersion([...inUse, ...sent, earlier], sites.values());
  const version = options.version ?? (canResume ? earlier : free);
  const isResumed = canResume && version === earlier;
  const used = [...inUse, ...sent];
  if (!isResumed && used.some((other) => other && !isNewer(version, other)))
    throw new InputError(`--version ${version} is not above what the sites have been sent. Use ${free} or higher.`);
  await office.publish({ topic: LAST_PUSH, payload: `${version} ${digest}`, retain: true });

  const provenBy = [...sites.values()].filter(({ config }) => isResumed && config === version);
  const result = await rollOut(office, configParcels(due, version, key, models), {
    ...rollout,
    provenBy: provenBy.map(({ gateway }) => gateway),
    onSend: (id) => recordSent(options.template, due.find((plan) => plan.id === id) as SitePlan, version),
    onFailure: (id, reason) => recordFailure(options.template, id, version, reason),
  });
  return { ...result, sites: { ...planned, ...result.sites } };
}
