// Library modules that the bundle holds in another form.
import type { Plugin } from 'esbuild';
import { ROOT } from './files.ts';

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

const REPLACEMENTS: [path: RegExp, contents: string][] = [
  [/@serialport\/bindings-cpp\/dist\/serialport-bindings\.js$/, LAZY_SERIAL_BINDING],
  [/better-sqlite3\/lib\/binding\.js$/, EMBEDDED_SQLITE_BINDING],
];

export const replaceModules: Plugin = {
  name: 'replace-modules',
  setup(build) {
    for (const [filter, contents] of REPLACEMENTS) {
      build.onLoad({ filter }, () => ({ contents, resolveDir: ROOT }));
    }
  },
};
