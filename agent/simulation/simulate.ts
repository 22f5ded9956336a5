import { ModbusServer } from '../../drivers/simulator/modbus/server.ts';
import { serveOnTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { serveOnNewPty, serveOnTty } from '../../drivers/simulator/modbus/tty-server.ts';
import { preciseTimers } from '../../drivers/simulator/timers.ts';
import { InputError, messageOf, OperationError } from '../../foundation/errors.ts';
import { counted, printLines } from '../cli/output.ts';
import { stopSignal } from '../cli/stop-signal.ts';
import { fastClock } from '../clock.ts';
import { SITES } from '../demo/sites.ts';
import { listFaults, parseFaults } from './fault-options.ts';
import { PLANTS } from './plants.ts';
import { pollingConfig, unitIdsOf } from './polling-config.ts';
import { type Endpoint, oneOf, readSettings, type Settings, type SimulateOptions } from './settings.ts';

interface Service {
  /** With the port that was taken. */
  readonly endpoint: Endpoint;
  readonly lost: Promise<string>;
  close(): Promise<void>;
}

/** Serves the site until a signal stops it. The config is printed once the instruments answer. */
export async function simulate(typedSite: string, options: SimulateOptions): Promise<void> {
  const name = oneOf('site', typedSite, Object.keys(SITES));
  const site = await SITES[name]();
  const plant = PLANTS[name];
  if (options.listFaults) return printLines(listFaults(plant.faults));

  const settings = readSettings(options);
  const { link, baud, parity, seed } = settings;
  const faults = parseFaults(options.fault ?? [], link, plant.faults);
  const unitIds = unitIdsOf(site);
  for (const { name: fault, unitId } of faults.bus) {
    if (unitId !== undefined && !unitIds.includes(unitId)) {
      throw new InputError(`--fault ${fault}: the site has no unit ${unitId}. Its units are ${unitIds.join(', ')}.`);
    }
    if (fault === 'vanishing-tty' && settings.endpoint.kind === 'tty') {
      throw new InputError(
        '--fault vanishing-tty: only a pty made by the simulator can vanish. Give --tty a new path.',
      );
    }
  }
  const server = new ModbusServer({
    link,
    respond: plant.start(seed, site.start, faults.plant, fastClock(site.start, settings.speed).steady),
    faults: faults.bus,
    seed,
    wire: settings.isPaced ? { baud, characterBits: parity === 'none' ? 10 : 11 } : undefined,
    timers: preciseTimers,
  });

  const stopped = stopSignal();
  const { endpoint, lost, close } = await serve(server, settings);
  try {
    process.stdout.write(pollingConfig(site, { ...settings, endpoint }));
    process.stderr.write(`Serving ${name} as ${link} on ${placeOf(endpoint)}. Ctrl-C stops it.\n`);
    if (endpoint.kind === 'tty') {
      process.stderr.write(`The configuration polls ${endpoint.gatewayPath}; --gateway-tty names another port.\n`);
    }
    const problem = await Promise.race([lost, stopped.then(() => undefined)]);
    if (problem) throw new OperationError(`The simulator stopped: ${problem}.`);
  } finally {
    await close();
  }
  process.stderr.write(`${summaryOf(server)}\n`);
}

async function serve(server: ModbusServer, { endpoint, baud, parity }: Settings): Promise<Service> {
  try {
    if (endpoint.kind === 'socket') {
      const { port, close } = await serveOnTcp(server, endpoint);
      return { endpoint: { ...endpoint, port }, lost: new Promise(() => {}), close };
    }
    const { path } = endpoint;
    if (endpoint.kind === 'new-pty') return { endpoint, ...(await serveOnNewPty(server, path)) };
    return { endpoint, ...(await serveOnTty(server, { path, baud, parity, dataBits: 8, stopBits: 1 })) };
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const reason = isTaken ? 'another program listens there; choose another port with --listen' : messageOf(error);
    throw new OperationError(`Cannot serve on ${placeOf(endpoint)}: ${reason}.`);
  }
}

function placeOf(endpoint: Endpoint): string {
  if (endpoint.kind !== 'socket') return endpoint.path;
  return `${endpoint.host.includes(':') ? `[${endpoint.host}]` : endpoint.host}:${endpoint.port}`;
}

function summaryOf({ requests, dice, wire }: ModbusServer): string {
  const struck = Object.entries(dice.counts).map(([name, count]) => `${name} ${count}`);
  const silence = wire ? `, ${wire.violationCount} without the silence due before them` : '';
  return `Heard ${counted(requests, 'request')}${silence}. Bus faults: ${struck.join(', ') || 'none'}.`;
}
