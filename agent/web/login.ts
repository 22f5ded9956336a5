// One password: in a header from scripts, or once in a form from people, who then hold a cookie.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { DAY, SECOND } from '../../foundation/duration.ts';
import { Allowance } from './allowance.ts';
import { readBody } from './guards.ts';
import { Refusal } from './refusal.ts';
import type { Answer } from './sending.ts';
import { staticFile } from './static-files.ts';

const SESSION = 7 * DAY;
const WRONG = 'That is not the password.';

export class Login {
  /** Sessions end with it: at a restart, or at a change of the `web` section. */
  readonly #key = randomBytes(32);
  readonly #failures = new Allowance('wrong passwords', 10, 1 / 6);
  readonly #page = staticFile('agent/web/login.html');
  readonly #password: string;
  readonly #cookieName: string;

  constructor(password: string, gateway: string) {
    this.#password = password;
    // Cookies ignore ports, so gateways tunnelled to one laptop need different names.
    this.#cookieName = `picket-${gateway.replace(/\W/g, '_')}`;
  }

  /** Undefined for a client that may go on. Otherwise the form or its outcome, or a thrown 401 or 429. */
  async challenge(request: IncomingMessage, path: string, client: string): Promise<Answer | undefined> {
    const { method, headers } = request;
    if (path === '/' && method === 'POST') return this.#submit(request, client);
    const cookie = new RegExp(`(?:^|; )${this.#cookieName}=(\\d+)\\.(\\w+)`).exec(headers.cookie ?? '');
    if (cookie && Number(cookie[1]) > performance.now() && this.#equal(cookie[2], this.#seal(cookie[1]))) return;

    const [, scheme, credentials] = /^(basic|bearer) +(.+)/i.exec(headers.authorization ?? '') ?? [];
    if (scheme) {
      const isBasic = scheme.toLowerCase() === 'basic';
      const text = Buffer.from(credentials, isBasic ? 'base64' : 'latin1').toString();
      if (this.#accepts(isBasic ? text.slice(text.indexOf(':') + 1) : text, client)) return;
    }
    if (path === '/') return this.#form(401, '');
    // A Basic challenge would put the browser's own dialog over a page whose session has ended.
    const challenge = `${headers.referer ? 'Bearer' : 'Basic'} realm="Picket"`;
    const message = scheme ? WRONG : 'Log in, or send web.password by Basic or Bearer authorization.';
    throw new Refusal(401, message, { 'www-authenticate': challenge });
  }

  async #submit(request: IncomingMessage, client: string): Promise<Answer> {
    const password = new URLSearchParams(await readBody(request)).get('password') ?? '';
    try {
      if (!this.#accepts(password, client)) return this.#form(401, WRONG);
    } catch (error) {
      return this.#form(429, (error as Refusal).message);
    }
    // A gateway's calendar may be wrong or may jump, so the end is in time since the start.
    const end = String(Math.round(performance.now() + SESSION));
    const flags = `Max-Age=${SESSION / SECOND}; HttpOnly; SameSite=Strict${'encrypted' in request.socket ? '; Secure' : ''}`;
    const headers = { location: './', 'set-cookie': `${this.#cookieName}=${end}.${this.#seal(end)}; ${flags}` };
    return { status: 303, headers, type: 'text/plain', body: '' };
  }

  #accepts(password: string, client: string): boolean {
    this.#failures.check(client);
    if (this.#equal(password, this.#password)) return true;
    this.#failures.spend(client);
    return false;
  }

  #seal(text: string): string {
    return createHmac('sha256', this.#key).update(text).digest('hex');
  }

  /** Digests have one length, so the time taken tells nothing of either text. */
  #equal(given: string, wanted: string): boolean {
    return timingSafeEqual(Buffer.from(this.#seal(given)), Buffer.from(this.#seal(wanted)));
  }

  /** `problem` is one of our own sentences, never a client's text. */
  #form(status: number, problem: string): Answer {
    return { ...this.#page, status, body: this.#page.body.replace('<p role="alert">', `$&${problem}`) };
  }
}
