import { Option } from 'commander';

export interface ConfigOption {
  readonly config: string;
}

export function configOption(): Option {
  return new Option('-c, --config <file>', 'the configuration file').default('picket.yaml');
}
