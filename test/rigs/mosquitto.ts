import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { connect, type IClientOptions, type MqttClient } from 'mqtt';
import { freePort } from './ports.ts';

export interface Received {
  topic: string;
  text: string;
  retain: boolean;
}

export interface Subscriber {
  /** Everything received so far, in order, repeats included. */
  readonly messages: Received[];
  /** The parsed payloads of the topics that end in `/leaf`, such as `events` or `status`. */
  // biome-ignore lint/suspicious/noExplicitAny: tests look freely into what was published
  json(leaf: string): any[];
}

/** A real broker on a loopback port of its own. */
export class Mosquitto {
  readonly port: number;
  readonly url: string;
  /** For files that extra config names. */
  readonly folder = mkdtempSync(join(tmpdir(), 'picket-mosquitto-'));
  readonly #clients: MqttClient[] = [];
  #config: string;
  #process: ChildProcess | undefined;

  constructor(port: number, config = '') {
    this.port = port;
    this.url = `mqtt://127.0.0.1:${port}`;
    this.#config = config;
  }

  /** Starts, or starts again on the same port. `config` replaces the extra lines of mosquitto.conf. */
  async start(config = this.#config): Promise<void> {
    this.#config = config;
    const file = join(this.folder, 'mosquitto.conf');
    const lines = [
      `user ${userInfo().username}`,
      `listener ${this.port} 127.0.0.1`,
      config.includes('allow_anonymous') ? '' : 'allow_anonymous true',
      'persistence true',
      `persistence_location ${this.folder}/`,
      // With 0, which means no limit, Debian's build hangs up after each message that it refuses.
      config.includes('max_queued_messages') ? '' : 'max_queued_messages 1000000',
      'set_tcp_nodelay true',
      'log_dest stderr',
      config,
    ];
    writeFileSync(file, `${lines.join('\n')}\n`);
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    const broker = spawn('mosquitto', ['-c', file], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.#process = broker;
    let output = '';
    await new Promise<void>((resolve, reject) => {
      broker.on('error', reject).on('close', () => reject(new Error(`mosquitto ended: ${output}`)));
      broker.stderr.on('data', (chunk) => {
        output += chunk;
        if (/mosquitto version \S+ running/.test(output)) resolve();
      });
    });
  }

  /** Stops cleanly, which saves the subscribers' sessions and what is queued for them. SIGKILL saves nothing. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    const broker = this.#process;
    this.#process = undefined;
    if (!broker || broker.exitCode !== null) return;
    broker.kill(signal);
    // Mosquitto misses a signal that comes just as it says that it is running.
    const again = setInterval(() => broker.kill(signal), 500);
    await once(broker, 'exit');
    clearInterval(again);
  }

  async restart(config = this.#config): Promise<void> {
    await this.stop();
    await this.start(config);
  }

  /** Subscribes with a lasting session, so nothing is missed across a restart. The broker must be running. */
  async subscribe(filter = 'picket/#', options: IClientOptions = {}): Promise<Subscriber> {
    const messages: Received[] = [];
    const client = connect(this.url, {
      protocolVersion: 5,
      clientId: randomUUID(),
      clean: false,
      resubscribe: false,
      reconnectPeriod: 100,
      properties: { sessionExpiryInterval: 3600 },
      ...options,
    });
    this.#clients.push(client);
    client.on('message', (topic, payload, { retain }) => messages.push({ topic, text: String(payload), retain }));
    await client.subscribeAsync(filter, { qos: 1 });
    return {
      messages,
      json: (leaf) => messages.filter(({ topic }) => topic.endsWith(`/${leaf}`)).map(({ text }) => JSON.parse(text)),
    };
  }

  /** Ends the subscribers and the broker, and removes the folder. */
  async close(): Promise<void> {
    for (const client of this.#clients) client.end(true);
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Writes NAME.crt and NAME.key for `localhost` into `folder`, signed by the pair named `issuer` or else by itself. */
export function makeCertificate(folder: string, name: string, issuer?: string): void {
  const signing = issuer ? `-CA ${issuer}.crt -CAkey ${issuer}.key -addext basicConstraints=CA:FALSE` : '';
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} ${signing}`;
  const output = `-addext subjectAltName=DNS:localhost -keyout ${name}.key -out ${name}.crt`;
  execFileSync('openssl', `${request} ${output}`.split(/ +/), { cwd: folder, stdio: 'pipe' });
}

/** `config` is extra lines for mosquitto.conf. Call `close()` when done. */
export async function startMosquitto(config = ''): Promise<Mosquitto> {
  const broker = new Mosquitto(await freePort(), config);
  await broker.start();
  return broker;
}
