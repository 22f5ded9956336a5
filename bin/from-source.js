// Runs Picket from its TypeScript sources on Node 24, in a checkout or as an installed package.
// A package holds no build, because npm runs no script to make one when scripts are switched off.
import { readFileSync } from 'node:fs';
import { registerHooks, stripTypeScriptTypes } from 'node:module';

const root = new URL('..', import.meta.url).href;

if (root.includes('/node_modules/')) {
  // Node strips types by itself everywhere but under node_modules.
  registerHooks({
    load(url, context, nextLoad) {
      if (!url.startsWith(root) || !url.endsWith('.ts')) return nextLoad(url, context);
      const source = stripTypeScriptTypes(readFileSync(new URL(url), 'utf8'));
      return { format: 'module', source, shortCircuit: true };
    },
  });
  const { provideKernels } = await import('../scripts/build/package-kernels.ts');
  await provideKernels();
} else {
  const { updateKernels } = await import('../scripts/build/kernels.ts');
  await updateKernels();
}

const { withoutLengthCache } = await import('../scripts/build/length-cache.ts');
registerHooks({
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context);
    if (!url.endsWith('/mqtt-packet/writeToStream.js')) return loaded;
    return { ...loaded, source: withoutLengthCache(String(loaded.source)) };
  },
});

await import('../agent/main.ts');
