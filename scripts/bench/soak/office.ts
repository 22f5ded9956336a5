import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { connectAsync } from 'mqtt';
import type { Event } from '../../../agent/alarms/event.ts';
import { listenOnLoopback } from '../../../drivers/simulator/loopback.ts';
import { startMosquitto } from '../../../test/rigs/mosquitto.ts';

export interface Series {
  readonly device: string;
  readonly values: Readonly<Record<string, readonly (number | null)[]>>;
}

/** Mosquitto and a webhook receiver, behind one link. Events are kept by id, which drops repeats. */
export interface Office {
  readonly ports: { readonly broker: number; readonly webhook: number };
  readonly fromBroker: ReadonlyMap<string, Event>;
  readonly fromWebhook: ReadonlyMap<string, Event>;
  setLink(isUp: boolean): void;
  restartBroker(): Promise<void>;
}

export async function openOffice(onSeries: (series: Series) => void, cleanup: AsyncDisposableStack): Promise<Office> {
  const fromBroker = new Map<string, Event>();
  const fromWebhook = new Map<string, Event>();
  let isLinkUp = true;

  const broker = await startMosquitto();
  cleanup.defer(() => broker.close());
  const session = { clientId: 'office', clean: false, resubscribe: false, reconnectPeriod: 100 };
  const subscriber = await connectAsync(broker.url, session);
  cleanup.defer(() => subscriber.endAsync(true));
  subscriber.on('error', () => {});
  subscriber.on('message', (topic, payload) => {
    const message = JSON.parse(String(payload));
    if (topic.endsWith('/events')) fromBroker.set(message.id, message);
    else message.series.forEach(onSeries);
  });
  await subscriber.subscribeAsync(['picket/soak/events', 'picket/soak/telemetry'], { qos: 1 });

  const relay = await listenOnLoopback((near) => {
    if (!isLinkUp) return void near.resetAndDestroy();
    const far = connect({ host: '127.0.0.1', port: broker.port, noDelay: true });
    far.on('error', () => {}).on('close', () => near.destroy());
    near.on('close', () => far.destroy());
    near.pipe(far).pipe(near);
  });
  cleanup.defer(relay.close);

  const receiver = createServer((request, response) => {
    const take = (body: string): void => {
      const event: Event = JSON.parse(body);
      fromWebhook.set(event.id, event);
      response.end();
    };
    text(request).then(take, () => {});
  });
  const webhook = await listenOnLoopback((socket) =>
    isLinkUp ? receiver.emit('connection', socket) : socket.resetAndDestroy(),
  );
  cleanup.defer(webhook.close);

  return {
    ports: { broker: relay.port, webhook: webhook.port },
    fromBroker,
    fromWebhook,
    setLink(isUp) {
      isLinkUp = isUp;
      if (!isUp) for (const server of [relay, webhook]) server.dropConnections();
    },
    restartBroker: () => broker.restart(),
  };
}
