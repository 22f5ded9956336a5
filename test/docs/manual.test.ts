import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../agent/cli/program.ts';
import { anchors, PAGES, picketCommands, ROOT, relativeLinks, textOf } from './manual.ts';

/** What `find` gives for each page, behind the page's name. */
function inEveryPage(find: (markdown: string, page: string) => string[]): string[] {
  return PAGES.flatMap((page) => find(textOf(page), page).map((found) => `${page}: ${found}`));
}

function brokenLinks(markdown: string, page: string): string[] {
  return relativeLinks(markdown).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && !anchors(textOf(target)).includes(anchor);
  });
}

/** The first word that is neither a command nor an option where it stands. Capitals, as in COMMAND, stand for any. */
function unknownWord(program: Command, words: string[]): string | undefined {
  let command = program;
  for (const word of words) {
    if (/^--?[a-z]/.test(word)) {
      const flag = word.split('=')[0];
      const options = command.createHelp().visibleOptions(command);
      if (!options.some((option) => option.long === flag || option.short === flag)) return word;
    } else if (command.commands.length > 0) {
      if (/^[A-Z.]+$/.test(word)) return undefined;
      const next = command.commands.find((each) => each.name() === word);
      if (!next) return word;
      command = next;
    }
  }
  return undefined;
}

function wrongCommands(markdown: string): string[] {
  const program = createProgram();
  return picketCommands(markdown).flatMap((words) => {
    const word = unknownWord(program, words);
    return word ? [`${word} in picket ${words.join(' ')}`] : [];
  });
}

test('every relative link and anchor resolves', () => {
  expect(inEveryPage(brokenLinks)).toEqual([]);
});

test('every npm script that is cited exists', () => {
  const { scripts } = JSON.parse(textOf('package.json'));
  // Capitals, as in bench:NAME, stand for any.
  const cited = (markdown: string) =>
    [...markdown.matchAll(/npm\s+run\s+(?:-s\s+)?([a-z\d:-]+)(?![\w:-])/g)].map(([, name = '']) => name);
  expect(inEveryPage((markdown) => cited(markdown).filter((name) => !(name in scripts)))).toEqual([]);
});

test('every source file that is cited exists', () => {
  const cited = (markdown: string) =>
    markdown.match(/(?<![\w/.])(?:agent|drivers|examples|foundation|models|scripts|test)\/[\w/-]+\.(?:ts|py|sh)\b/g) ??
    [];
  expect(inEveryPage((markdown) => cited(markdown).filter((path) => !existsSync(join(ROOT, path))))).toEqual([]);
});

test('every picket command line names real commands and options', () => {
  expect(inEveryPage(wrongCommands)).toEqual([]);
});

test('the checks find a wrong link, anchor, command and option', () => {
  const markdown = [
    '[a](nowhere.md) [b](../README.md#nowhere) [c](../README.md) [d](https://example.org) `picket fleet stats`',
    '```sh',
    'sudo picket export -c picket.yaml \\',
    '  --form 24h | head -n 3',
    'picket status --json  # not --this',
    '```',
  ].join('\n');
  expect(brokenLinks(markdown, 'docs/page.md')).toEqual(['nowhere.md', '../README.md#nowhere']);
  expect(wrongCommands(markdown)).toEqual([
    '--form in picket export -c picket.yaml --form 24h',
    'stats in picket fleet stats',
  ]);
});
