// Real gateways that poll one simulated radar and report to one Mosquitto. Call these inside a test.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Office, type OfficeOptions } from '../../agent/fleet/office/office.ts';
import { writeKeyPair } from '../../agent/updates/keys.ts';
import { startMosquitto } from './mosquitto.ts';
import { picket, type Running, scratchFolder, startPicket, until } from './picket.ts';
import { serveRegisters } from './registers.ts';

export interface FleetOptions {
  /** Further lines for mosquitto.conf. */
  broker?: string;
  /** Further keys of the uplink, such as `heartbeat: 1s`. */
  uplink?: string;
  /** The keys under `updates` beside the trusted key, or false to leave updates off. */
  updates?: string | false;
  /** Changes a gateway's configuration before it is installed. */
  edit?: (text: string, id: string) => string;
}

/** An office connection that ends with the test. */
export async function openOffice(options: OfficeOptions): Promise<Office> {
  const office = new Office(options);
  onTestFinished(() => office.close());
  await office.connected();
  return office;
}

/** Starts ps-1 to ps-N and waits until each answers. Monitor `high-level` alarms when `level` is set above 4. */
export async function startFleet(count: number, options: FleetOptions = {}) {
  const { uplink = '', updates = 'trial: 2s', edit = (text) => text } = options;
  const folder = scratchFolder();
  writeKeyPair(join(folder, 'release'));
  const broker = await startMosquitto(options.broker);
  onTestFinished(() => broker.close());
  const heard = await broker.subscribe('picket/+/+');
  const office = await openOffice({ url: broker.url });
  const plant = { level: 1 };
  const radar = await serveRegisters(() => plant.level);

  const configOf = (id: string): string => `gateway: { id: ${id}, dataDir: data }
${updates === false ? '' : `updates: { trustedKeys: [../release.pub], ${updates} }`}
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${radar.port} }
devices:
  radar: { bus: plc, every: 200ms, timeout: 20s, points: { level: { table: holding, address: 0, unit: m } } }
monitors:
  high-level: { kind: limit, inputs: [radar.level], above: 4, priority: high }
uplinks:
  office: { type: mqtt, url: "${broker.url}", ${uplink} }
`;

  function install(id: string) {
    const cwd = join(folder, id);
    const configFile = join(cwd, 'picket.yaml');
    mkdirSync(cwd);
    writeFileSync(configFile, edit(configOf(id), id));
    const gateway = {
      id,
      folder: cwd,
      configFile,
      running: undefined as Running | undefined,
      /** The newest status that the broker passed on. */
      status: () => heard.json(`${id}/status`).at(-1),
      events: () => heard.json(`${id}/events`),
      /** Runs a command at the site, such as `status --json`. */
      local: (...args: string[]) => picket([...args, '-c', configFile], { cwd }),
      async start() {
        const running = startPicket(['run', '-c', configFile], { cwd });
        gateway.running = running;
        const ended = running.exited.then(({ stderr }) => Promise.reject(new Error(`${id} ended: ${stderr}`)));
        const answers = () => office.ask(id, 'ping', {}, { timeout: 500 }).catch(() => false);
        await Promise.race([ended, until(() => gateway.status()?.online).then(() => until(answers))]);
      },
      /** With SIGKILL the broker publishes the will. */
      async stop(signal: NodeJS.Signals = 'SIGTERM') {
        if (gateway.running) process.kill(signal === 'SIGKILL' ? -gateway.running.pid : gateway.running.pid, signal);
        await gateway.running?.exited;
        gateway.running = undefined;
        await until(() => !gateway.status()?.online);
      },
    };
    return gateway;
  }

  const gateways = Array.from({ length: count }, (_, index) => install(`ps-${index + 1}`));
  await Promise.all(gateways.map((gateway) => gateway.start()));
  const atDesk = { cwd: folder, env: { PICKET_URL: broker.url } };
  return Object.assign(plant, {
    /** The office's folder. It holds release.key, release.pub and a folder for each gateway. */
    folder,
    key: join(folder, 'release.key'),
    broker,
    radar,
    office,
    heard,
    gateways,
    configOf,
    /** Runs a command at the office, such as `fleet status --json`, with PICKET_URL set. */
    desk: (...args: string[]) => picket(args, atDesk),
    startAtDesk: (...args: string[]) => startPicket(args, atDesk),
  });
}
