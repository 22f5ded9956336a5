import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Agent } from 'node:https';
import { formatDuration, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { OperationError } from '../../../foundation/errors.ts';

const SILENCE: Milliseconds = MINUTE;
const MOST_REDIRECTS = 5;
const DATE_ERRORS = ['CERT_NOT_YET_VALID', 'CERT_HAS_EXPIRED'];

/**
 * Asks for one URL. A certificate that fails on its dates may only mean a wrong clock, and a release is trusted for
 * its signature, so the request is then made without checking. OpenSSL lets a wrong date hide any other fault, so
 * such a server may be anyone: it never gets the login or the query.
 */
export class WebServer {
  /** False once a certificate has gone unchecked. */
  isVerified = true;
  readonly #url: URL;
  readonly #signal: AbortSignal | undefined;
  readonly #agent: Agent;

  constructor(url: URL, ca?: Buffer | string, signal?: AbortSignal) {
    this.#url = url;
    this.#signal = signal;
    this.#agent = new (process.getBuiltinModule('node:https').Agent)({ keepAlive: true, ...(ca && { ca }) });
  }

  get host(): string {
    return this.#url.host;
  }

  /** `headers` is asked at each request, because they may depend on `isVerified`. */
  async get(headers: () => OutgoingHttpHeaders): Promise<IncomingMessage> {
    let url = this.#url;
    let mayHoldSecrets = true;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; ) {
      if (!this.isVerified && mayHoldSecrets) url = new URL(url.origin + url.pathname);
      const response = await this.#request(url, headers()).catch((error) => {
        if (!this.isVerified || !DATE_ERRORS.includes(error.code)) throw error;
        this.isVerified = false;
      });
      if (!response) continue;
      const { statusCode = 0, headers: answer } = response;
      if (statusCode < 300 || statusCode >= 400 || !answer.location) return response;
      response.destroy();
      const next = URL.parse(answer.location, url.href);
      if (next?.protocol !== 'https:') throw new OperationError(`${this.host} redirects to an address without HTTPS.`);
      url = next;
      mayHoldSecrets = this.isVerified;
      redirects++;
    }
    throw new OperationError(`${this.host} redirects more than ${MOST_REDIRECTS} times. Check the URL.`);
  }

  close(): void {
    this.#agent.destroy();
  }

  #request(url: URL, headers: OutgoingHttpHeaders): Promise<IncomingMessage> {
    const options = { agent: this.#agent, headers, signal: this.#signal, timeout: SILENCE };
    return new Promise((resolve, reject) => {
      const request = process
        .getBuiltinModule('node:https')
        .get(url, { ...options, rejectUnauthorized: this.isVerified }, resolve)
        .on('error', reject)
        .on('timeout', () => request.destroy(new Error(`it gave no answer in ${formatDuration(SILENCE)}`)));
    });
  }
}
