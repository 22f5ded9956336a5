import { randomUUID } from 'node:crypto';
import { formatDuration, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { messageOf, OperationError } from '../../../foundation/errors.ts';
import type { Log } from '../../../foundation/log.ts';
import { Trouble } from '../../uplinks/trouble.ts';
import { bodyOf, passes } from '../../uplinks/webhook/body.ts';
import type { WebhookConfig } from '../../uplinks/webhook/config.ts';
import type { SetAside } from '../../uplinks/webhook/delivery.ts';
import { startForwarding } from '../../uplinks/webhook/forwarding.ts';
import { type EventStream, followEvents, type Positions } from '../events/stream.ts';
import { NoAnswer, Refusal } from '../office/ask.ts';
import { type BrokerOptions, Office } from '../office/office.ts';
import { matchesSites } from '../office/site-patterns.ts';
import { followSites, type Site } from '../office/sites.ts';
import { defaultFolder, Outbox } from './outbox.ts';
import { BROKER_LOST, isOwnMonitor, Relay, type RelayState, SITE_SILENT } from './relay.ts';
import { type PingOutcome, Vigil, type VigilState } from './vigil.ts';

const TICK: Milliseconds = 100;
/** A longer gap between ticks is a stall of this machine, in which no site could have been heard. */
const LONGEST_TICK: Milliseconds = 5 * SECOND;
const SAVE_EVERY: Milliseconds = 10 * SECOND;
const PING_PATIENCE: Milliseconds = 30 * SECOND;
/** The `gateway` of an alarm about the watcher itself. */
const OFFICE = 'office';

export interface WatchOptions {
  readonly broker: BrokerOptions;
  readonly webhook: WebhookConfig;
  readonly grace: Milliseconds;
  readonly sites?: readonly string[];
  readonly folder?: string;
  readonly log: Log;
}

interface WatchState {
  readonly vigil: VigilState;
  readonly relay: RelayState;
  readonly positions: Positions;
  setAside?: SetAside;
}

const freshState = (): WatchState => ({
  vigil: { sites: new Map(), outage: 0 },
  relay: { journal: randomUUID(), seq: 0, standing: new Map() },
  positions: {},
});

/** Passes silent sites and the sites' alarms to the webhook, until `stopping`. */
export async function watchFleet(options: WatchOptions, stopping: Promise<unknown>): Promise<void> {
  const { webhook, grace, log } = options;
  const includes = (gateway: string): boolean => matchesSites(options.sites, gateway);
  const trouble = new Trouble(log);
  await using cleanup = new AsyncDisposableStack();
  const office = new Office({ ...options.broker, onWaiting: (problem) => trouble.report(problem) });
  cleanup.defer(() => office.close());
  const outbox = new Outbox(options.folder ?? defaultFolder(office.address), freshState());
  cleanup.defer(() => outbox.close());
  const { state } = outbox;
  const relay = new Relay(state.relay, outbox);
  const failure = Promise.withResolvers<never>();

  function tell(gateway: string, monitor: string, stands: boolean, message: string): void {
    log[stands ? 'warn' : 'info'](`${message}.`);
    relay.own(gateway, monitor, stands, message);
  }

  async function ping(site: string): Promise<PingOutcome> {
    try {
      await office.ask(site, 'ping', {}, { timeout: Math.min(PING_PATIENCE, grace) });
      return 'answered';
    } catch (error) {
      if (error instanceof Refusal) return 'answered';
      return error instanceof NoAnswer ? 'unanswered' : 'denied';
    }
  }

  const vigil = new Vigil(state.vigil, {
    grace,
    ping: (site, done) => void ping(site).then(done),
    onSilence(site, silent) {
      const news = silent
        ? `has been silent for over ${formatDuration(grace)}. Its alarms cannot reach you`
        : 'is back';
      tell(site, SITE_SILENT, silent, `${site} ${news}`);
    },
    onBroker(lost) {
      const away = `has had no link to the broker at ${office.address} for ${formatDuration(grace)}`;
      const news = lost ? `${away}. No site's alarms can reach you` : 'has reached the broker again';
      tell(OFFICE, BROKER_LOST, lost, `The fleet watcher ${news}`);
    },
  });

  function forget(gateway: string): void {
    vigil.forget(gateway);
    relay.forget(gateway, `${gateway} is no longer watched, so its alarm is closed. The fault may remain`);
  }
  for (const gateway of state.vigil.sites.keys()) if (!includes(gateway)) forget(gateway);

  let isFirstLook = Object.keys(state.positions).length === 0;
  function onSite(gateway: string, site: Site | undefined, retained: boolean): void {
    if (!includes(gateway)) return;
    if (site) vigil.sighted(gateway, site);
    else forget(gateway);
    if (site?.alarms) relay.listed(gateway, { ...site, alarms: site.alarms }, isFirstLook, !retained);
  }

  let stream: EventStream | undefined;
  cleanup.defer(() => stream?.stop());
  async function follow(): Promise<void> {
    const sites = await followSites(office, onSite);
    isFirstLook = false;
    const { positions } = state;
    stream = await followEvents(office, {
      positions,
      sites,
      includes,
      onEvent: (event) => relay.pass(event),
      onNotice: (message) => log.warn(message),
    });
    // Marks the first look as over even if it found no site, so that one which comes later is followed as new.
    positions[''] = [];
    const onConnect = (): void => {
      trouble.recover('The broker is back.');
      trouble.forget();
      vigil.connected();
    };
    office.onConnect(onConnect);
    office.onDisconnect(() => vigil.disconnected());
    if (office.isConnected) onConnect();
    outbox.save();
    log.info(`Watching ${office.address}. Sites: ${state.vigil.sites.size}. State: ${outbox.path}.`);
    if (state.vigil.sites.size === 0)
      log.warn('No site has a status yet. Check --sites, and what this login may read.');
  }
  follow().catch(failure.reject);

  const forwarding = startForwarding(webhook, {
    events: outbox,
    // A silent site may be hiding an alarm of any priority.
    wanted: (event) => isOwnMonitor(event.monitor) || passes(event, webhook.minPriority),
    body(event, position) {
      const now = { time: event.time, alarms: relay.standing(event.gateway) };
      return bodyOf(event, now, webhook, Date.now() - outbox.addedAt(position));
    },
    setAside: state.setAside,
    saveSetAside(setAside) {
      state.setAside = setAside;
      outbox.save();
    },
    whereRefused: `They are in ${outbox.path}.`,
    log,
  });
  cleanup.defer(() => forwarding.stop());

  let tickedAt = performance.now();
  let savedAt = tickedAt;
  const timer = setInterval(() => {
    const now = performance.now();
    const span = Math.min(now - tickedAt, LONGEST_TICK);
    tickedAt = now;
    try {
      vigil.advance(span);
      if (office.isConnected) relay.advance(span);
      if (!outbox.hasUnsaved && now - savedAt < SAVE_EVERY) return;
      outbox.save();
      savedAt = now;
    } catch (error) {
      failure.reject(new OperationError(`Cannot write ${outbox.path}: ${messageOf(error)}. Check the disk.`));
    }
  }, TICK);
  cleanup.defer(() => clearInterval(timer));

  await Promise.race([stopping, failure.promise]);
}
