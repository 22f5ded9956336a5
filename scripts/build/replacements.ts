// Library modules that the bundle holds in another form.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';
import { ROOT } from './files.ts';
import { withoutLengthCache } from './length-cache.ts';

/** serialport reads its addon's members as it is imported; these stand-ins put off the load until a port is used. */
const LAZY_SERIAL_BINDING = `
  import { loadAddon } from './agent/native-addons.ts';
  export const binding = {
    Poller: function (...args) { return new (loadAddon('serialport').Poller)(...args); },
  };
  for (const name of ['close', 'drain', 'flush', 'get', 'getBaudRate', 'open', 'set', 'update']) {
    binding[name] = (...args) => loadAddon('serialport')[name](...args);
  }`;

/** The default binding is searched for in node_modules, which a gateway does not have. */
const EMBEDDED_SQLITE_BINDING = `
  import { loadAddon } from './agent/native-addons.ts';
  export const getBinding = (given) => given ?? loadAddon('sqlite');`;

function leftOut(exported: string, feature: string): string {
  return `function refuse() { throw new Error('This build of Picket has no ${feature}.'); }
    export { refuse as ${exported} };`;
}

const REPLACEMENTS: [path: RegExp, contents: string][] = [
  [/@serialport\/bindings-cpp\/dist\/serialport-bindings\.js$/, LAZY_SERIAL_BINDING],
  [/better-sqlite3\/lib\/binding\.js$/, EMBEDDED_SQLITE_BINDING],
  [/\/mqtt\/build\/lib\/connect\/(ws|wx|ali)\.js$/, leftOut('streamBuilder', 'MQTT over WebSocket')],
  [/\/mqtt\/build\/lib\/connect\/socks\.js$/, leftOut('default', 'SOCKS proxy support')],
  [/\/node_modules\/worker-timers\//, leftOut('setInterval', 'browser timers')],
  // Picket gives modbus-serial a port of its own, takes callbacks, and serves Modbus itself.
  [/\/modbus-serial\/(ports|servers|apis)\b/, 'module.exports = () => {};'],
  // Its own goes bit by bit, which took a twentieth of a busy agent's time.
  [/\/modbus-serial\/utils\/crc16\.js$/, "module.exports = require('./drivers/modbus/crc.ts').crc16;"],
  // Tracing, which DEBUG=* would otherwise turn on, passwords and all.
  [/\/node_modules\/debug\/src\/index\.js$/, 'module.exports = () => Object.assign(() => {}, { enabled: false });'],
  // Picket asks for no topic aliases, and uses none of serialport's parsers and mocks.
  [/\/node_modules\/lru-cache\//, 'export class LRUCache extends Map { constructor() { super(); } }'],
  [/\/@serialport\/parser-[\w-]+\/|\/serialport-mock\.js$/, 'module.exports = {};'],
  [/\/node_modules\/graceful-fs\//, "module.exports = require('node:fs');"],
  // The package is a copy of Node's own streams, made for browsers.
  [/\/readable-stream\/lib\/ours\/index\.js$/, "module.exports = require('node:stream');"],
  [/\/zod\/v4\/locales\/index\.js$/, "export { default as en } from 'zod/v4/locales/en.js';"],
  // Only the reference page is made from JSON Schema, and it is made from the source.
  [/\/zod\/v4\/core\/json-schema-processors\.js$/, 'module.exports = {};'],
  [/\/zod\/v4\/core\/to-json-schema\.js$/, 'exports.createStandardJSONSchemaMethod = () => {};'],
  [/\/@serialport\/bindings-cpp\/dist\/(darwin|win32)\.js$/, 'module.exports = {};'],
  // Sparkplug's 64-bit fields are written from numbers, and none is read.
  [/\/node_modules\/long\//, 'module.exports = null;'],
  // Picket makes no virtual tables, and edits no YAML by its tokens.
  [/\/better-sqlite3\/lib\/methods\/table\.js$|\/yaml\/dist\/parse\/cst-\w+\.js$/, 'module.exports = {};'],
  // Its sources, unlike its build, let esbuild drop what is unused.
  [/\/ml-matrix\/matrix\.mjs$/, "export * from './node_modules/ml-matrix/src/index.js';"],
  // Its decompositions use none of the arithmetic on single elements, and nor does Picket.
  [/\/ml-matrix\/src\/mathOperations\.js$/, 'export function installMathOperations() {}'],
];

/** A key's description, with one plain string as its argument. Only the reference page shows it. */
const DESCRIPTION = /\.describe\(\s*(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"),?\s*\)/g;

/** esbuild drops the unused part of zod only when it is imported as a namespace. */
function trimSchemas(source: string): string {
  const zodImport = "import { z } from 'zod'";
  if (!source.includes(zodImport)) return source;
  return source.replace(zodImport, "import * as z from 'zod'").replace(DESCRIPTION, '');
}

const KIND_IMPORT = /^import \{ (\w+) \} from ('\.\/.+');$/gm;

/** An import runs its module at the start. Few agents use more than three kinds of detector. */
function loadKindsOnUse(source: string): string {
  return [...source.matchAll(KIND_IMPORT)].reduce(
    (text, [line, name, path]) => text.replace(line, '').replace(`() => ${name},`, `() => require(${path}).${name},`),
    source,
  );
}

/** The text of a trace, which is never shown: `debug` is replaced above. */
const TRACE_TEXT = /\b(debug|this\.log|client\.log)\('(?:[^'\\\n]|\\.)*'/g;

/** yaml looks in the environment at each token, which is slow, to see whether to print it, passwords and all. */
const YAML_TRACE_SWITCH = /node_process\.env\.LOG_(TOKENS|STREAM)/g;

/** modbus-serial lists the registers of each reply as numbers. Picket decodes the bytes. */
const REGISTER_LISTING = /for \([^)]*\) \{\s*const reg = data\.readUInt16BE\(i \+ 3\);\s*contents\.push\(reg\);\s*\}/;

/** Its methods for function codes past 4. Picket only reads. */
const OTHER_FUNCTIONS = /^ {4}write(FC([56]|\d\d)|CustomFC)\(.*?^ {4}\}$/gms;

/** mqtt reads its own version, and Picket also those of its runtime. */
function keepVersions(source: string): string {
  const { name, version, dependencies, optionalDependencies } = JSON.parse(source);
  return JSON.stringify(name === 'picket' ? { version, dependencies, optionalDependencies } : { version });
}

type Rewrite = [name: string, path: RegExp, rewrite: (source: string) => string];

/** A file gets each one whose path it matches. */
const REWRITES: Rewrite[] = [
  ["mqtt's traces", /\/node_modules\/mqtt(-packet)?\/.*\.js$/, (source) => source.replace(TRACE_TEXT, "$1(''")],
  ["mqtt-packet's length cache", /\/node_modules\/mqtt-packet\/.*\.js$/, withoutLengthCache],
  ["yaml's traces", /\/node_modules\/yaml\/dist\/.*\.js$/, (source) => source.replace(YAML_TRACE_SWITCH, 'false')],
  ["modbus-serial's register list", /\/modbus-serial\/index\.js$/, (source) => source.replace(REGISTER_LISTING, '')],
  ["modbus-serial's writes", /\/modbus-serial\/index\.js$/, (source) => source.replace(OTHER_FUNCTIONS, '')],
  ['package.json files', /\/package\.json$/, keepVersions],
  ['the imports of detectors', /\/models\/detectors\/kinds\.ts$/, loadKindsOnUse],
  ['the imports of zod', /\.ts$/, trimSchemas],
];

/** With `isWholeProgram`, a replacement that finds nothing to replace fails the build: its library has changed. */
export function replaceModules({ isWholeProgram = false } = {}): Plugin {
  return {
    name: 'replace-modules',
    setup(build) {
      const unused = new Set([...REPLACEMENTS.map(([filter]) => String(filter)), ...REWRITES.map(([name]) => name)]);
      for (const [filter, contents] of REPLACEMENTS) {
        build.onLoad({ filter }, () => {
          unused.delete(String(filter));
          return { contents, resolveDir: ROOT };
        });
      }
      for (const [, filter] of REWRITES) {
        build.onLoad({ filter }, ({ path }) => {
          let contents = readFileSync(path, 'utf8');
          for (const [name, paths, rewrite] of REWRITES) {
            const rewritten = paths.test(path) ? rewrite(contents) : contents;
            if (rewritten !== contents) unused.delete(name);
            contents = rewritten;
          }
          return { contents, loader: 'default' };
        });
      }
      build.onEnd(({ errors }) => {
        if (!isWholeProgram || errors.length > 0 || unused.size === 0) return undefined;
        const text = `Nothing was found to replace for: ${[...unused].join(', ')}. Update scripts/build/replacements.ts.`;
        return { errors: [{ text }] };
      });
    },
  };
}
