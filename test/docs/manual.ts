import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** Every page of the manual, as a path from the repository's root. */
export const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const CODE_BLOCK = /^ *```(\w*)\n([\s\S]*?)^ *```$/gm;
const CODE_SPAN = /`([^`]+)`/g;

export function textOf(page: string): string {
  return readFileSync(join(ROOT, page), 'utf8');
}

/** The targets of a text's links and images, without those that name a scheme. */
export function relativeLinks(markdown: string): string[] {
  const prose = markdown.replace(CODE_BLOCK, '').replace(CODE_SPAN, '');
  return [...prose.matchAll(/\]\(([^)\s]+)/g)].map(([, target = '']) => target).filter((to) => !/^\w+:/.test(to));
}

/** The anchors that GitHub gives a text's headings. A repeated heading is numbered from its second use. */
export function anchors(markdown: string): string[] {
  const uses = new Map<string, number>();
  return [...markdown.replace(CODE_BLOCK, '').matchAll(/^#+ (.+)$/gm)].map(([, heading = '']) => {
    const slug = heading
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    const earlier = uses.get(slug) ?? 0;
    uses.set(slug, earlier + 1);
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

/** The words after `picket` in each command that a text shows, in a shell block or a span of code. */
export function picketCommands(markdown: string): string[][] {
  const blocks = [...markdown.matchAll(CODE_BLOCK)].flatMap(([, language, code = '']) =>
    code
      .replaceAll('\\\n', ' ')
      .split('\n')
      .filter((line) => language === 'sh' || line.startsWith('$ ')),
  );
  const spans = [...markdown.replace(CODE_BLOCK, '').matchAll(CODE_SPAN)].map(([, code = '']) => code);
  return [...blocks, ...spans]
    .map((line) => line.replace(/'[^']*'|"[^"]*"/g, 'QUOTED').replace(/\s#.*/, ''))
    .flatMap((line) => line.split(/[|;&>]/))
    .map((command) => /^\s*(?:\$ |sudo (?:-u \S+ )?|[A-Z_]+=\S+ )*(?:\.\/|dist\/)?picket\s(.*)/s.exec(command)?.[1])
    .flatMap((words) => (words?.trim() ? [words.trim().split(/\s+/)] : []));
}
