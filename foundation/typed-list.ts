/** The names in a list as people type it: with commas, semicolons or spaces between them. */
export const splitList = (text: string): string[] => text.split(/[\s,;]+/).filter(Boolean);
