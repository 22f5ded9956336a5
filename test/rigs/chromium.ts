// Debian's headless Chromium, driven by Playwright. Call this inside a test.
import { pathToFileURL } from 'node:url';
import { type BrowserContextOptions, chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** `address` is a URL or a file's path. */
export async function openPage(address: string, options: BrowserContextOptions = DESKTOP) {
  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  page.setDefaultTimeout(25_000);
  /** Exceptions, and whatever the browser complained of, such as a breach of the page's policy. */
  const problems: string[] = [];
  const requests: string[] = [];
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(address.startsWith('http') ? address : pathToFileURL(address).href);
  return {
    page,
    problems,
    requests,
    evaluate: (expression: string) => page.evaluate(expression),
    resize: (width: number, height: number) => page.setViewportSize({ width, height }),
    useScheme: (colorScheme: 'light' | 'dark') => page.emulateMedia({ colorScheme }),
  };
}
