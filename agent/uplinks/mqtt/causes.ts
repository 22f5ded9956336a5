import { ReasonCodes } from 'mqtt';
import { causeOfTlsError } from '../tls.ts';

const PACKET_TOO_LARGE = 149;

const LOGIN_REFUSED = 'the login was refused. Check "username" and "password"';
const WRONG_VERSION = 'it does not speak this version of MQTT. An older broker needs "protocol: 3.1.1"';
const NAME_NOT_FOUND = 'its name was not found. Check "url" and DNS';

/** By system error code or MQTT reason code. */
const CAUSES: Readonly<Record<string | number, string>> = {
  ECONNREFUSED: 'nothing is listening there. Check that the broker runs, and the port in "url"',
  ECONNRESET: 'the connection was reset. If that goes on, check the scheme and port in "url"',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'the network is down',
  ENOTFOUND: NAME_NOT_FOUND,
  EAI_AGAIN: NAME_NOT_FOUND,
  1: WRONG_VERSION,
  4: LOGIN_REFUSED,
  5: LOGIN_REFUSED,
  132: WRONG_VERSION,
  134: LOGIN_REFUSED,
  135: LOGIN_REFUSED,
};

const SESSION_TAKEN_OVER = 142;

/** Why a connection failed, as the end of a sentence about the broker. */
export function causeOfError(error: Error & { code?: string | number }): string {
  return causeOfTlsError(error) ?? CAUSES[error.code ?? ''] ?? (error.message.trim() || String(error.code));
}

export function causeOfDisconnect(reasonCode: number): string {
  if (reasonCode === SESSION_TAKEN_OVER) return 'another client uses the same id. Give each gateway its own id';
  return `it ended the session (${ReasonCodes[reasonCode as keyof typeof ReasonCodes] || `reason ${reasonCode}`})`;
}

/** MQTT.js refuses a message above the broker's stated maximum itself, with no code. */
export function blamesSize(error: Error & { code?: string | number }): boolean {
  return error.code === PACKET_TOO_LARGE || error.message.includes('Maximum Packet Size');
}
