export const LINKS = ['modbus-tcp', 'modbus-rtu', 'modbus-ascii', 'modbus-rtu-over-tcp'] as const;
export type Link = (typeof LINKS)[number];

export function usesTty(link: Link): boolean {
  return link === 'modbus-rtu' || link === 'modbus-ascii';
}
