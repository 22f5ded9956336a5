// The browser's files. Each is served at `files/` and its path in the repository, so relative imports work unchanged.
import { createHash } from 'node:crypto';
import { extname, join } from 'node:path';
import { readBrowserFile } from '../assets.ts';
import { Refusal } from './refusal.ts';

export interface StaticFile {
  readonly type: string;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
}

const PAGE = 'agent/web/page';
const UPLOT = 'uplot/dist/uPlot.iife.min.js';
const TYPES: Readonly<Record<string, string>> = { '.html': 'text/html', '.css': 'text/css', '.svg': 'image/svg+xml' };
const IMPORTS = {
  uplot: `./files/${UPLOT}`,
  preact: './files/preact/dist/preact.mjs',
  'preact/hooks': './files/preact/hooks/dist/hooks.mjs',
};

const digest = (text: string): string => createHash('sha256').update(text).digest('base64');

/** Allows the gateway's own files, and the inline scripts and styles of `html`, which must be ours. */
export function contentPolicy(html = ''): string {
  const inline = (tag: string): string =>
    [...html.matchAll(new RegExp(`<${tag}[^>]*>([^<]+)</`, 'g'))]
      .map(([, code]) => ` 'sha256-${digest(code)}'`)
      .join('');
  return `default-src 'none'; script-src 'self'${inline('script')}; style-src 'self'${inline('style')}; img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;
}

/** The page names its files relative to its folder, or a library's by import path. */
function link(html: string): string {
  return html
    .replace(
      /(src|href)="([\w./-]+\.(?:ts|css|svg))"/g,
      (_, attribute, path) => `${attribute}="files/${path.startsWith('uplot/') ? path : join(PAGE, path)}"`,
    )
    .replace('<script', `<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>$&`);
}

export function staticFile(path = `${PAGE}/index.html`): StaticFile {
  let body = readBrowserFile(path);
  if (body === undefined) throw new Refusal(404, 'There is no such file.');
  const type = TYPES[extname(path)] ?? 'text/javascript';
  if (path === UPLOT) body += '\nexport default uPlot;';
  if (type === 'text/html') body = link(body);
  const policy = contentPolicy(type === 'text/html' ? body : '');
  const headers = { etag: `W/"${digest(body)}"`, 'cache-control': 'no-cache', 'content-security-policy': policy };
  return { type: `${type}; charset=utf-8`, body, headers };
}
