import { connectAsync } from 'mqtt';
import sparkplug from 'sparkplug-payload';
import { onTestFinished } from 'vitest';

/** Eclipse Tahu's codec, which shares no code with ours. */
export const tahu = sparkplug.get('spBv1.0');

export function decode(bytes) {
  const { timestamp, seq, metrics = [] } = tahu.decodePayload(bytes);
  const plain = (value) => (value !== null && typeof value === 'object' ? Number(value) : value);
  return {
    time: plain(timestamp),
    seq: plain(seq),
    metrics: metrics.map(({ name, type, value, timestamp, isHistorical, properties = {} }) => ({
      name,
      type,
      value: plain(value),
      time: plain(timestamp),
      historical: Boolean(isHistorical),
      ...Object.fromEntries(Object.entries(properties).map(([key, property]) => [key, property.value])),
    })),
  };
}

/** Listens as a SCADA host does, and notes each break of the rules on order and on births. */
export async function startHost(url, options = {}) {
  const client = await connectAsync(url, { protocolVersion: 5, ...options });
  onTestFinished(() => client.endAsync(true));
  const messages = [];
  const violations = [];
  const born = new Map();
  let due = 0;
  client.on('message', (topic, bytes, { qos, retain }) => {
    const [, group, type, , device = ''] = topic.split('/');
    if (group === 'STATE' || type.endsWith('CMD')) return;
    const message = { topic, type, device, qos, bytes: bytes.length, ...decode(bytes) };
    messages.push(message);
    const demand = (holds, rule) => holds || violations.push(`${topic}: ${rule}`);
    demand(!retain && qos === (type === 'NDEATH' ? 1 : 0), 'QoS and retain');
    if (type === 'NDEATH') return demand(message.seq === undefined, 'no seq');
    if (type === 'NBIRTH') born.clear();
    demand(message.seq === (type === 'NBIRTH' ? 0 : due), 'seq');
    due = (message.seq + 1) % 256;
    if (type.endsWith('BIRTH')) born.set(device, new Set(message.metrics.map(({ name }) => name)));
    demand(born.has(device) && message.metrics.every(({ name }) => born.get(device).has(name)), 'born');
    if (type === 'DDEATH') born.delete(device);
    const live = message.metrics.filter(({ historical }) => !historical);
    demand(
      live.every(({ time }, index) => index === 0 || time >= live[index - 1].time),
      'time order',
    );
  });
  await client.subscribeAsync('spBv1.0/#', { qos: 1 });
  const of = (type) => messages.filter((message) => message.type === type);
  const values = (type, name) => of(type).flatMap(({ metrics }) => metrics.filter((metric) => metric.name === name));
  return {
    client,
    messages,
    violations,
    of,
    values,
    events: () => values('NDATA', 'Event').map(({ value, ...metric }) => ({ ...metric, ...JSON.parse(value) })),
    command: (topic, name, value) =>
      client.publishAsync(topic, tahu.encodePayload({ timestamp: 1, metrics: [{ name, type: 'Boolean', value }] })),
    state: (online, timestamp) =>
      client.publishAsync('spBv1.0/STATE/scada', JSON.stringify({ online, timestamp }), { qos: 1, retain: true }),
  };
}
