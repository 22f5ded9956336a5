import type { KeyObject } from 'node:crypto';
import type { Milliseconds } from '../../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../../foundation/errors.ts';
import type { BrokerOptions } from '../../cli/commands/fleet/broker-options.ts';
import { printLines } from '../../cli/output.ts';
import { NAME } from '../../config/name.ts';
import { readPrivateKey } from '../../updates/keys.ts';
import { packPart, signRelease } from '../../updates/pack.ts';
import { type Office, withOffice } from '../office/office.ts';
import { askSigned } from '../office/signed.ts';
import { matchesSites } from '../office/site-patterns.ts';
import { followSites, type Site } from '../office/sites.ts';
import { BrokerStore } from '../rollout/broker-store.ts';
import { parcelOf } from '../rollout/parcel.ts';
import { printResult, type SiteOutcome } from '../rollout/result.ts';
import { rollOut } from '../rollout/roll-out.ts';
import { nextFreeVersion } from '../rollout/template-push.ts';
import { lastPushOf, recordFailure, reviewLedger, targetsOf } from './history.ts';
import { judge } from './judge.ts';
import { learnAbout, summariseText } from './knowledge.ts';
import { changeRecord, INSTALLED, ledgerOf, readRecord, type SiteRecord } from './ledger.ts';
import { describePlans, recordSent, type SitePlan } from './plan.ts';
import { checkPatterns } from './render.ts';

export interface RevertOptions extends BrokerOptions {
  readonly template: string;
  readonly key?: string;
  readonly sites?: readonly string[];
  readonly to?: string;
  readonly overwrite?: readonly string[];
  readonly timeout: Milliseconds;
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

interface Step extends SitePlan {
  /** Back to an installed file whose text the office lacks, so that it cannot be released. */
  readonly byOrder?: boolean;
  /** It cannot go back, even with `--overwrite`. */
  readonly isHeld?: boolean;
}

/** Why the gateway would refuse the order: it drops whole releases, and would lose more than a configuration. */
function obstacleToOrder(site: Site | undefined, { sent }: SiteRecord): string | undefined {
  if (!site?.config) return undefined;
  const isPushed = (version: string): boolean => sent.some((entry) => entry.version === version);
  const model = Object.entries(site.models ?? {}).find(([, version]) => version === site.config || isPushed(version));
  if (model) return `Release ${model[1]} also supplies ${model[0]}`;
  return site.version === site.config && !isPushed(site.config)
    ? `Release ${site.config} also supplies code`
    : undefined;
}

async function planStep(
  office: Office,
  id: string,
  site: Site | undefined,
  target: string,
  options: RevertOptions,
  key: KeyObject | undefined,
): Promise<Step> {
  const known = await learnAbout(office, id, site, { template: options.template, key });
  const { record, accepted, fingerprint = '', installed, running } = known;
  const mayOverwrite = matchesSites(options.overwrite ?? [], id);
  const text =
    target === INSTALLED
      ? record.rendered[accepted?.fingerprint ?? fingerprint]
      : record.sent.find(({ version }) => version === target)?.text;
  if (text !== undefined)
    return { ...judge({ id, text, ...summariseText(text, id) }, site, known, mayOverwrite), restores: target };

  const step = { id, text: '', replaces: target, installedConfig: known.fingerprint };
  if (target !== INSTALLED)
    return {
      ...step,
      state: 'blocked',
      isHeld: true,
      notes: [`The ledger lacks ${target}, which it ran before. Give --to.`],
    };
  if (!site?.config && !known.waiting) return { ...step, state: 'unchanged', notes: [] };
  const obstacle = obstacleToOrder(site, record);
  if (obstacle) {
    const note = `${obstacle}, so it cannot return to its installed file. Push the old settings instead.`;
    return { ...step, state: 'blocked', isHeld: true, notes: [note] };
  }
  const { differences } = judge({ id, text: '', fingerprint, settings: installed ?? {} }, site, known, true);
  const shown = installed && running ? differences : undefined;
  if (site?.edited && !mayOverwrite) {
    const note = 'Its installed file was edited at the site. To put that in use, add it to --overwrite.';
    return { ...step, state: 'blocked', differences: shown, notes: [note] };
  }
  return { ...step, state: 'due', byOrder: true, differences: shown, notes: ['It returns to its installed file.'] };
}

async function order(
  office: Office,
  step: Step,
  site: Site | undefined,
  template: string,
  key: KeyObject,
): Promise<SiteOutcome> {
  const { id, installedConfig } = step;
  if (!site?.online && site?.config) return { state: 'held', reason: 'it is offline. Revert again when it answers' };
  try {
    if (site?.online) await askSigned(office, id, key, 'revert', { installedConfig });
  } catch (error) {
    return { state: 'held', reason: messageOf(error) };
  }
  changeRecord(template, id, (record) => Object.assign(record, { withdrawn: record.sent.at(-1)?.version }));
  return site?.online ? { state: 'confirmed' } : { state: 'current', reason: 'the release that waited was withdrawn' };
}

/** Takes sites back to earlier configurations. */
export async function revert(options: RevertOptions): Promise<void> {
  const { template, json } = options;
  if (options.key === undefined && !options.dryRun) throw new InputError('A revert needs --key, to sign with.');
  const key = options.key === undefined ? undefined : readPrivateKey(options.key);
  await withOffice(options, async (office) => {
    const sites = await followSites(office);
    const ledger = reviewLedger(template, sites);
    // A site that was never pushed to from here can only go back to its installed file.
    const others = options.to === INSTALLED && options.sites ? [...sites.keys()].filter((id) => NAME.test(id)) : [];
    const ids = [...new Set([...ledger.keys(), ...others])].sort();
    checkPatterns('--sites', options.sites, ids, ledgerOf(template));
    const chosen = ids.filter((id) => matchesSites(options.sites, id));
    const records = new Map(chosen.map((id) => [id, ledger.get(id) ?? readRecord(template, id)]));
    const targets = targetsOf(records, options.to);
    const undoes = options.to === undefined ? lastPushOf(records) : undefined;
    if (targets.size === 0)
      throw new InputError(`${ledgerOf(template)} records no push that these sites took, so there is none to revert.`);
    const steps = await Promise.all(
      [...targets].map(([id, target]) => planStep(office, id, sites.get(id), target, options, key)),
    );
    if (!json)
      await printLines([undoes ? `Undoing push ${undoes}.` : `Going back to ${options.to}.`, ...describePlans(steps)]);
    const outcomes: Record<string, SiteOutcome> = Object.fromEntries(
      steps.map(({ id, state, isHeld }) => [
        id,
        { state: isHeld ? 'held' : state === 'unchanged' ? 'current' : state },
      ]),
    );
    if (options.dryRun || !key) return printLines(json ? [JSON.stringify({ undoes, sites: outcomes })] : []);

    const store = await new BrokerStore(office).read();
    await store.withdraw((id, { slots }) => targets.has(id) && slots.includes('config'));
    await store.sweep();
    const due = steps.filter(({ state }) => state === 'due');
    const ordered = due.filter(({ byOrder }) => byOrder);
    await Promise.all(
      ordered.map(async (step) => {
        outcomes[step.id] = await order(office, step, sites.get(step.id), template, key);
      }),
    );
    const released = due.filter(({ byOrder }) => !byOrder);
    const floors = [...ledger.values()].flatMap(({ sent }) => sent.map(({ version }) => version));
    const version = nextFreeVersion(floors, sites.values());
    const parcels = new Map(
      released.map(({ id, text, installedConfig }) => {
        const parts = [packPart('config', Buffer.from(text))];
        return [id, parcelOf(signRelease(parts, { version, gateways: [id], installedConfig }, key))];
      }),
    );
    const onSend = (id: string): void => recordSent(options, released.find((step) => step.id === id) as Step, version);
    // Each text has run at its site before, so offline sites need not wait for another's word.
    const result = await rollOut(office, parcels, {
      sites,
      timeout: options.timeout,
      provenBy: ['the ledger'],
      onSend,
      onFailure: (id, reason) => recordFailure(template, id, version, reason),
    });
    await printResult({ ...result, undoes, sites: { ...outcomes, ...result.sites } }, json);
    if (Object.values(outcomes).some(({ state }) => state === 'held'))
      throw new OperationError('Some sites were not reverted.');
  });
}
