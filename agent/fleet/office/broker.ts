import { randomBytes } from 'node:crypto';
import { SECOND } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { readUserFile } from '../../../foundation/files.ts';
import type { BrokerOptions } from '../../cli/commands/fleet/broker-options.ts';
import { type Broker, parseBrokerUrl } from '../../uplinks/mqtt/broker.ts';
import { certificatesIn, privateKeyIn, type TlsFiles } from '../../uplinks/tls.ts';

export function brokerOf(options: BrokerOptions): Broker {
  const address = parseBrokerUrl(options.url);
  if (!address) throw new InputError("The broker's URL must look like mqtt://host:1883 or mqtts://host:8883.");
  if ((options.ca || options.cert) && !address.secure)
    throw new InputError('A certificate has no effect without TLS. Use mqtts://.');
  return {
    ...address,
    username: options.username || address.username,
    password: options.password || process.env.PICKET_PASSWORD || address.password,
    tls: readTlsFiles(options),
    protocol: options.protocol ?? '5',
    clientId: `picket-desk-${randomBytes(5).toString('hex')}`,
    keepalive: 30 * SECOND,
    timeout: 30 * SECOND,
    mostIncoming: 16 * 2 ** 20,
  };
}

function readTlsFiles({ ca, cert, certKey = cert }: BrokerOptions): TlsFiles {
  const authorities = ca ? certificatesIn(readUserFile(ca, 1), ca).join('') : undefined;
  if (!certKey) return { ca: authorities };
  if (!cert) throw new InputError('--cert-key needs --cert, the certificate that it belongs to.');
  const chain = certificatesIn(readUserFile(cert, 1), cert);
  const keyBytes = readUserFile(certKey, 1);
  if (!keyBytes.includes('PRIVATE KEY'))
    throw new InputError(`${certKey} holds no private key. Give a PEM file with one as --cert-key.`);
  const key = privateKeyIn(keyBytes, certKey);
  if (!chain[0].checkPrivateKey(key)) throw new InputError(`${certKey} is not the key of the certificate in ${cert}.`);
  return { ca: authorities, cert: chain.join(''), key: key.export({ type: 'pkcs8', format: 'pem' }).toString() };
}

/** A cause names the keys of a gateway's configuration. The office has options instead. */
export function inOfficeTerms(cause: string): string {
  return cause
    .replace(/"(url|username|ca|cert|protocol):?( 3\.1\.1)?"/g, '--$1$2')
    .replace('"key"', '--cert-key')
    .replace('"password"', 'PICKET_PASSWORD')
    .replace("this gateway's", "this computer's");
}
