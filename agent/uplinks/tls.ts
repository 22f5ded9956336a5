import type { KeyObject, X509Certificate } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../foundation/errors.ts';
import type { ConfigSource, Path } from '../config/source.ts';

const file = z.string().min(1).optional();

/** Spread these into an uplink's schema. */
export const tlsShape = {
  ca: file.describe('A file with the certificates of a private authority, trusted in place of the public ones.'),
  cert: file.describe("A file with this gateway's client certificate, followed by any intermediate ones."),
  key: file.describe('A file with the private key of `cert`, without a passphrase. By default the same file.'),
};

/** File names in the config; PEM text once read, as `tls.connect` and `https.request` take it. */
export interface TlsFiles {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

const KEYS = ['ca', 'cert', 'key'] as const;
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** Reads the files that the uplink at `path` names. Undefined once a mistake is recorded. */
export function readTls(source: ConfigSource, path: Path, names: TlsFiles, secure: boolean): TlsFiles | undefined {
  const given = KEYS.filter((key) => names[key] !== undefined);
  const refuse = (key: string, message: string): undefined =>
    void source.reject([...path, key], `${[...path, key].join('.')} ${message}`);
  if (given.length === 0) return {};
  if (!secure) return refuse(given[0], 'has no effect, because "url" does not use TLS. Use mqtts:// or https://');
  if (names.key && !names.cert) return refuse('key', 'needs "cert", the certificate that it belongs to');

  let failed = false;
  function load<Value>(key: keyof TlsFiles, parse: (bytes: Buffer, name: string) => Value): Value | undefined {
    const name = names[key];
    if (name === undefined) return undefined;
    if (name.includes('-----BEGIN')) refuse(key, "must be a file's name, not its contents");
    const bytes = name.includes('-----BEGIN') ? undefined : source.file([...path, key], name);
    const value = bytes && source.attempt([...path, key], () => parse(bytes, name));
    failed ||= value === undefined;
    return value;
  }
  const authorities = load('ca', certificatesIn);
  const chain = load('cert', certificatesIn);
  const key = chain && load(names.key ? 'key' : 'cert', privateKeyIn);
  if (failed) return undefined;
  if (key && !chain[0].checkPrivateKey(key)) return refuse('key', `is not the key of the certificate in ${names.cert}`);
  if (chain && chain[0].validToDate.getTime() < Date.now()) {
    source.warn([...path, 'cert'], `The certificate in ${names.cert} expired on ${chain[0].validTo}. Renew it.`);
  }
  return {
    ca: authorities?.join(''),
    cert: chain?.join(''),
    key: key?.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

/** PEM, or the DER that Windows exports. */
export function certificatesIn(bytes: Buffer, name: string): X509Certificate[] {
  const crypto = process.getBuiltinModule('node:crypto');
  try {
    return (bytes.toString().match(PEM_CERTIFICATE) ?? [bytes]).map((one) => new crypto.X509Certificate(one));
  } catch {
    throw new InputError(`${name} holds no readable certificate. Give a PEM file, with "BEGIN CERTIFICATE" in it.`);
  }
}

export function privateKeyIn(bytes: Buffer, name: string): KeyObject {
  if (bytes.includes('ENCRYPTED')) {
    throw new InputError(`${name} needs a passphrase. Remove it with "openssl pkey -in ${name} -out plain.key".`);
  }
  try {
    return process.getBuiltinModule('node:crypto').createPrivateKey(bytes);
  } catch {
    throw new InputError(`${name} holds no readable private key. Give a PEM file with one under "key".`);
  }
}

const UNTRUSTED = 'its certificate is not from a trusted authority. Give that authority\'s certificate under "ca"';
const CLIENT_REFUSED = 'it refused this gateway\'s certificate. Check "cert", and which authority the far end trusts';
const NOT_TLS = 'it does not speak TLS on that port. Check the scheme and port in "url"';

const TLS_CAUSES: Readonly<Record<string, string>> = {
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
  CERT_SIGNATURE_FAILURE: UNTRUSTED,
  ERR_TLS_CERT_ALTNAME_INVALID: 'its certificate is for another name. Use that name in "url"',
  ERR_SSL_WRONG_VERSION_NUMBER: NOT_TLS,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: NOT_TLS,
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: 'it asks for a client certificate. Give "cert" and "key"',
  ERR_SSL_TLSV1_ALERT_UNKNOWN_CA: CLIENT_REFUSED,
  ERR_SSL_TLSV1_ALERT_DECRYPT_ERROR: CLIENT_REFUSED,
  ALERT_BAD_CERTIFICATE: CLIENT_REFUSED,
  ALERT_CERTIFICATE_UNKNOWN: CLIENT_REFUSED,
  ALERT_CERTIFICATE_REVOKED: CLIENT_REFUSED,
  ALERT_CERTIFICATE_EXPIRED: 'it says that this gateway\'s certificate has expired. Renew "cert"',
  ALERT_HANDSHAKE_FAILURE: 'it refused the TLS handshake. It may need "cert" and "key"',
};

/** Why TLS failed, as the end of a sentence about the far end. Undefined for other errors. */
export function causeOfTlsError(error: Error & { code?: string | number }): string | undefined {
  const code = String(error.code);
  const clock = `this gateway's clock, which says ${new Date().toISOString().slice(0, 10)}`;
  if (code === 'CERT_NOT_YET_VALID') return `its certificate is not valid yet by ${clock}. Set the clock, or check NTP`;
  if (code === 'CERT_HAS_EXPIRED') return `its certificate has expired by ${clock}. Renew it, or set the clock`;
  if (error.message.includes('before secure TLS'))
    return `it hung up during the TLS handshake. Check the port in "url"`;
  // OpenSSL's versions name the older alerts SSLV3_ALERT or SSL/TLS_ALERT.
  return TLS_CAUSES[code.replace(/^ERR_SSL_SSL.*_ALERT/, 'ALERT')];
}
