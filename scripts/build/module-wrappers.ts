import { parseSync } from '@swc/core';

/**
 * esbuild wraps each module in an arrow function: `var name = once(() => { ... })`. V8 only skims a plain function
 * until it is called, but parses an arrow in full, which costs a start with no code cache 6 MiB.
 * `code` must be ASCII, since SWC counts in bytes, and must not start with a comment.
 */
export function wrapInPlainFunctions(code: string): string {
  const { body, span } = parseSync(code, { syntax: 'ecmascript', target: 'es2022' });
  const declarations = body.flatMap((statement) =>
    statement.type === 'VariableDeclaration' ? statement.declarations : [],
  );
  let result = '';
  let copied = 0;
  for (const { init } of declarations) {
    const wrapper = init?.type === 'CallExpression' ? init.arguments[0]?.expression : undefined;
    if (wrapper?.type !== 'ArrowFunctionExpression' || wrapper.async) continue;
    const start = wrapper.span.start - span.start;
    // Outside functions esbuild leaves no `this` or `arguments`, so the two forms mean the same.
    const head = /^\(?([\w$,]*)\)?=>(?=\{)/.exec(code.slice(start, start + 40));
    if (!head) continue;
    result += `${code.slice(copied, start)}function(${head[1]})`;
    copied = start + head[0].length;
  }
  return result + code.slice(copied);
}
