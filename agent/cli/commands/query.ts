import type { Command } from 'commander';

/** The agent runs this itself, to answer its page's questions about the past in a process of its own. */
export function addQuery(program: Command): void {
  program.command('query <dataDir> [export]', { hidden: true }).action(async (dataDir: string, csv?: string) => {
    const { serveQueries, printCsv } = await import('../../web/history/query-process.ts');
    await (csv ? printCsv(dataDir, JSON.parse(csv)) : serveQueries(dataDir));
  });
}
