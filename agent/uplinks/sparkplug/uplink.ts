import type { Milliseconds } from '../../../foundation/duration.ts';
import { labelled } from '../labelled-log.ts';
import { Meter } from '../meter.ts';
import { Link, type LinkUser } from '../mqtt/link.ts';
import { Trouble } from '../trouble.ts';
import type { Uplink, UplinkParts } from '../uplink.ts';
import type { SparkplugConfig } from './config.ts';
import { deathOf, type EdgeNode, EdgeSession } from './edge-session.ts';
import { SEQUENCE_LENGTH } from './outbox.ts';

const STOP_PATIENCE: Milliseconds = 1500;
const BIRTH_UNANSWERED =
  'The connection ended right after the births. If that goes on, check that the broker lets this login publish them.';

export function startSparkplugUplink(config: SparkplugConfig, parts: UplinkParts): Uplink {
  const { clock, states } = parts;
  const log = labelled(parts.log, `Uplink "${config.name}": `);
  const meter = new Meter(config, parts);
  const readings = config.telemetry === undefined ? undefined : parts.readings();
  const node: EdgeNode = {
    config,
    address: { group: config.group, node: config.node ?? parts.gateway },
    parts: { ...parts, log },
    readings,
    meter,
    trouble: new Trouble(log),
    maxBytes: config.maxMessage,
    now: () => clock.wall(clock.steady()),
  };

  // A bdSeq is used up once a broker holds a will with it, so failed attempts leave no gap and cost no write.
  const bdSeqState = `sparkplug/${config.name}/bdSeq`;
  let bdSeq = (states.load(bdSeqState) as number | undefined) ?? 0;
  let edge: EdgeSession | undefined;

  const user: LinkUser = {
    will: () => deathOf(node, bdSeq),
    opened(session) {
      edge = new EdgeSession(node, session, bdSeq);
      bdSeq = (bdSeq + 1) % SEQUENCE_LENGTH;
      states.save(bdSeqState, bdSeq);
      void edge.start();
    },
    lost() {
      if (edge?.birthUnanswered) node.trouble.report(BIRTH_UNANSWERED);
      edge?.end();
      edge = undefined;
    },
  };
  const clientId = config.clientId ?? `picket-${parts.gateway}-${config.name}`;
  const link = new Link({ ...config, clientId }, user, log, meter);
  const wake = (): void => edge?.wake();
  const watches = [parts.events.watch(wake), readings?.watch(wake)];

  const problem = (): string | undefined => {
    const own = node.trouble.current;
    return link.problem && own === BIRTH_UNANSWERED ? `${link.problem} ${own}` : (link.problem ?? own);
  };

  return {
    health: () => ({
      connected: link.connected,
      problem: problem(),
      usage: meter.usage(),
      telemetry: readings && {
        backlog: readings.newest() - readings.delivered(),
        problem: meter.allowsTelemetry() ? undefined : "The day's budget is spent.",
      },
    }),
    async stop() {
      for (const unwatch of watches) unwatch?.();
      await link.stop(async () => (await edge?.signOff()) ?? false, STOP_PATIENCE);
      edge?.end();
      meter.stop();
    },
  };
}
