import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Frame } from '../../drivers/frame.ts';
import { EXCEPTION_FLAG } from '../../drivers/modbus/request.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { OperationError } from '../../foundation/errors.ts';
import { type Agent, startAgent } from '../agent.ts';
import type { Event } from '../alarms/event.ts';
import { readAsset } from '../assets.ts';
import type { Clock } from '../clock.ts';
import { loadConfig } from '../config/config.ts';
import { Controls } from './controls.ts';
import { type Narrator, stdoutNarrator } from './narrator.ts';
import { type PacedClock, pacedClock } from './paced-clock.ts';
import { type Receiver, startReceiver } from './receiver.ts';
import type { Simulation, Site } from './site.ts';

/** A Modbus gateway's answer for a unit that gave none. Silence would take a real timeout, which is hours here. */
const NO_REPLY_FROM_UNIT = 11;
const BEATS_PER_LINE = 5;
const VOICES: Readonly<Record<string, 'alarm' | 'cleared'>> = { 'alarm.raised': 'alarm', 'alarm.cleared': 'cleared' };

/** The real agent between a simulated site and a simulated office, with what each end has seen. */
export interface Stage {
  readonly site: Site;
  readonly clock: PacedClock;
  readonly narrator: Narrator;
  readonly simulation: Simulation;
  readonly receiver: Receiver;
  readonly agent: Agent;
  readonly controls: Controls;
  readonly configFile: string;
  /** Of the gateway's page. */
  readonly address: string;
  /** Events as the gateway made them, during the story. */
  readonly journalled: readonly Event[];
  /** Events as the office got them. */
  readonly received: readonly Event[];
}

/** Whatever is started is left on `cleanup`. Locked controls refuse a visitor. */
export async function setStage(site: Site, isLocked: boolean, cleanup: AsyncDisposableStack): Promise<Stage> {
  const clock = pacedClock(site.start, site.speed);
  cleanup.defer(clock.stop);
  const narrator = stdoutNarrator(clock);
  const journalled: Event[] = [];
  const received: Event[] = [];

  const simulation = site.simulate(clock.steady);
  const controls: Controls = new Controls(() => ({ site, clock, narrator, simulation, receiver, agent }), isLocked);
  const instruments = await serveModbusTcp((unitId, request) =>
    controls.isDeviceDead && unitId === site.fragile.unitId
      ? Buffer.of(request[0] | EXCEPTION_FLAG, NO_REPLY_FROM_UNIT)
      : simulation.respond(unitId, request),
  );
  cleanup.defer(instruments.close);
  const receiver = await startReceiver((topic, payload) => {
    if (!topic.endsWith('/events')) return;
    const event: Event = JSON.parse(payload);
    if (!controls.taken.aborted) received.push(event);
    narrator.tell(
      'office',
      `Received event ${event.seq}, ${event.type} at ${event.time.slice(11, 16)}: ${event.message}`,
    );
  });
  cleanup.defer(receiver.close);

  const configFile = writeConfig(site, temporaryFolder(cleanup), instruments.port, receiver.port);
  const complain = (message: string): void => narrator.tell('gateway', message);
  const config = loadConfig(configFile);
  const agent = await startAgent(config, {
    clock,
    log: { debug() {}, info() {}, warn: complain, error: complain },
    routes: controls.routes,
    takesAnyPort: true,
    onFrame: readingTeller(site, clock, narrator),
    onEvent(event) {
      if (!controls.taken.aborted) journalled.push(event);
      narrator.tell(VOICES[event.type] ?? 'gateway', `${event.monitor ?? event.type}: ${event.message}`);
      controls.see(event);
    },
  });
  cleanup.defer(agent.stop);
  const { web } = agent.status();
  if (!web?.url) throw new OperationError(`The demo failed. ${web?.problem}`);
  return {
    site,
    clock,
    narrator,
    simulation,
    receiver,
    agent,
    controls,
    configFile,
    address: web.url,
    journalled,
    received,
  };
}

function temporaryFolder(cleanup: AsyncDisposableStack): string {
  const folder = mkdtempSync(join(tmpdir(), 'picket-demo-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  cleanup.defer(remove);
  // A closed stdout ends the program with no unwinding.
  process.once('exit', remove);
  return folder;
}

function writeConfig(site: Site, folder: string, modbusPort: number, mqttPort: number): string {
  for (const model of site.models) writeFileSync(join(folder, model), readAsset(`models/pretrained/${model}`));
  const file = join(folder, 'picket.yaml');
  const sections = [
    'gateway: { id: demo, dataDir: data, maxSize: 50MB }',
    site.config(modbusPort).trim(),
    `uplinks:\n  office: { type: mqtt, url: "mqtt://127.0.0.1:${mqttPort}" }\n`,
  ];
  writeFileSync(file, sections.join('\n'));
  return file;
}

/** Shows the latest values every few beats, as the agent read them. */
function readingTeller(site: Site, clock: Clock, narrator: Narrator): (frame: Frame) => void {
  const latest = new Map<string, number>();
  let due = site.start + BEATS_PER_LINE * site.beat;
  return ({ device, points, values }) => {
    for (const [index, { name }] of points.entries()) latest.set(`${device}.${name}`, values[index]);
    if (clock.steady() < due) return;
    due += BEATS_PER_LINE * site.beat;
    const line = site.describe((point) => latest.get(point) ?? NaN);
    narrator.tell('reading', line);
  };
}
