import type { KeyObject } from 'node:crypto';
import type { Milliseconds } from '../../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../../foundation/errors.ts';
import type { BrokerOptions } from '../../cli/commands/fleet/broker-options.ts';
import { printLines } from '../../cli/output.ts';
import { NAME } from '../../config/name.ts';
import { readPrivateKey } from '../../updates/keys.ts';
import { type Office, withOffice } from '../office/office.ts';
import { askSigned } from '../office/signed.ts';
import { checkPatterns, matchesSites } from '../office/site-patterns.ts';
import { followSites, type Site } from '../office/sites.ts';
import { BrokerStore } from '../rollout/broker-store.ts';
import { configParcels } from '../rollout/parcel.ts';
import { printResult, type SiteOutcome } from '../rollout/result.ts';
import { rollOut } from '../rollout/roll-out.ts';
import { nextFreeVersion } from '../rollout/template-push.ts';
import { lastPushOf, recordFailure, recordSent, reviewLedger, targetsOf } from './history.ts';
import { changeRecord, INSTALLED, ledgerOf, readRecord } from './ledger.ts';
import { planStep, type Step } from './revert-step.ts';
import { describePlans } from './wording.ts';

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
      [...targets].map(([id, target]) => planStep(office, id, sites.get(id), target, { ...options, key })),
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
    const onSend = (id: string): void => recordSent(template, released.find((step) => step.id === id) as Step, version);
    // Each text has run at its site before, so offline sites need not wait for another's word.
    const result = await rollOut(office, configParcels(released, version, key), {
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
