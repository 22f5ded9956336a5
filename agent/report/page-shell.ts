import { createHash } from 'node:crypto';
import { readAsset } from '../assets.ts';
import { html, Markup } from './markup.ts';

/** In order of dependence. They become one inline module, so their imports go and the names that they export must differ. */
const MODULES = ['chart-layers', 'touch-zoom', 'time-chart', 'report-view'].map((name) => `agent/charts/${name}.ts`);
const IMPORT = /^import [^;]+;/gm;
const EXPORT = /\bexport (?=(?:function|const) (\w+))/g;

const textOf = (path: string): string => readAsset(path).toString();
const allowed = (code: string): string => `'sha256-${createHash('sha256').update(code).digest('base64')}'`;

/** Gives a module a scope of its own, since the build shortens the private names of each to the same few letters. */
function scoped(module: string): string {
  const names = [...module.matchAll(EXPORT)].map(([, name]) => name);
  return `const {${names}} = (() => {${module.replace(IMPORT, '').replace(EXPORT, '')}\nreturn {${names}}})();`;
}

/** A page that holds its own script and style, and whose policy lets it run or fetch nothing else. */
export function selfContainedPage(title: string, body: Markup): string {
  const style = textOf('uplot/dist/uPlot.min.css') + textOf('agent/charts/page.css');
  const modules = MODULES.map((path) => scoped(textOf(path)));
  const script = [textOf('uplot/dist/uPlot.iife.min.js'), ...modules].join('\n');
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(style)}</style>
</head>
<body>
${body}
<script type="module">${new Markup(script)}</script>
</body>
</html>
`.text;
}
