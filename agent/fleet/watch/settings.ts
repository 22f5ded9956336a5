import { InputError, messageOf } from '../../../foundation/errors.ts';
import { isMapping } from '../../config/tree.ts';
import { readYamlDocument } from '../../config/yaml-document.ts';
import { YamlSource } from '../../config/yaml-source.ts';
import { readWebhook, type WebhookConfig } from '../../uplinks/webhook/config.ts';

export interface WebhookOptions {
  readonly webhook?: string;
  readonly webhookConfig?: string;
  readonly minPriority?: string;
}

/** The file has the keys of a webhook uplink. An option takes the place of its key. */
export function readWatchWebhook({ webhook: url, webhookConfig: file, minPriority }: WebhookOptions): WebhookConfig {
  if (!url && !file) throw new InputError('Say where alarms go: give --webhook URL, or --webhook-config FILE.');
  const document = file ? readYamlDocument(file) : readYamlDocument('--webhook', new Uint8Array());
  const written = document.data ?? {};
  const given = { ...(url && { url }), ...(minPriority && { minPriority }) };
  const data = isMapping(written) ? { type: 'webhook', ...written, ...given } : written;
  const source = new YamlSource({ ...document, data });
  try {
    return source.finish(readWebhook(source, 'watch', []));
  } catch (error) {
    if (file || !(error instanceof InputError)) throw error;
    throw new InputError(messageOf(error).replaceAll(':1:', ':').replace('true"', 'true" in --webhook-config,'));
  }
}
