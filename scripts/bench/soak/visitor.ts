import type { Gateway } from './gateway.ts';

/** An operator at the gateway's page. */
export class Visitor {
  /** Requests that got an error. */
  readonly failures: string[] = [];
  readonly actions: readonly (() => Promise<unknown>)[];
  requests = 0;
  readonly #gateway: Gateway;

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
    const act = (action: object) => () => this.#request('/api/actions', { by: 'kim', ...action });
    const ack = async (): Promise<unknown> => (await gateway.status()).alarms.length > 0 && act({ action: 'ack' })();
    this.actions = [
      ack,
      act({ action: 'shelve', target: 'high-level', for: '2d' }),
      ack,
      act({ action: 'maintenance', for: '3h' }),
    ];
  }

  async glance(): Promise<void> {
    for (const path of ['/', '/api/status', '/metrics', '/healthz']) await this.#request(path);
  }

  async study(): Promise<void> {
    await this.#request('/api/series?points=radar.level,plc.shake0&from=30d');
    await this.#request('/api/readings.csv?points=radar&from=2h');
    await this.#request('/api/events');
    const { alarms = [] } = JSON.parse(await this.#request('/api/alarms'));
    for (const { alarm } of alarms.slice(0, 2)) await this.#request(`/api/alarms/${alarm}`);
  }

  async #request(path: string, body?: object): Promise<string> {
    const { web } = await this.#gateway.status();
    const post = body && {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json' },
    };
    const response = await fetch(new URL(path, web?.url), post);
    const text = await response.text();
    this.requests++;
    if (!response.ok) this.failures.push(`${path} gave ${response.status} ${text}`);
    return text;
  }
}
