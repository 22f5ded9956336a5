// What comes through the broker is not signed, and must not drive the office's terminal.

/** Unlike `printable`, it keeps line breaks. */
export function printableLines(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

/** JSON leaves DEL and the C1 controls as they are, and a terminal obeys them. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
