// What an installed gateway holds. Both `picket install` and the Debian package are made from this.
import { readAsset } from '../assets.ts';

export const EXECUTABLE = '/usr/bin/picket';
export const UNIT = '/usr/lib/systemd/system/picket.service';
export const CONFIG = '/etc/picket/picket.yaml';
export const DATA_FOLDER = '/var/lib/picket';
export const DATA_LINK = '/etc/picket/data';
/** What `systemctl enable` makes. */
export const BOOT_LINK = '/etc/systemd/system/multi-user.target.wants/picket.service';

export type Entry = {
  readonly path: string;
  /** Belongs to the site once it exists: never replaced, and kept on removal. */
  readonly isSetting?: boolean;
} & (
  | { readonly copyOf: string; readonly mode: number }
  | { readonly contents: Buffer; readonly mode: number }
  | { readonly linkTo: string }
);

export function serviceEntries(executable: string): Entry[] {
  return [
    { path: EXECUTABLE, copyOf: executable, mode: 0o755 },
    { path: '/usr/lib/sysusers.d/picket.conf', contents: readAsset('systemd/picket.sysusers'), mode: 0o644 },
    { path: UNIT, contents: readAsset('systemd/picket.service'), mode: 0o644 },
    { path: '/etc/picket/picket.env', contents: readAsset('systemd/picket.env'), mode: 0o600, isSetting: true },
    // gateway.dataDir defaults to "data" beside the configuration, so a file from a laptop works unchanged.
    { path: DATA_LINK, linkTo: DATA_FOLDER, isSetting: true },
  ];
}

/** Shell text that makes the user and the data folder, and starts the service. Set `first_install` before it. */
export function setUpScript(): string {
  return readAsset('systemd/set-up.sh').toString();
}

export const STOP_SCRIPT = 'if [ -d /run/systemd/system ]; then systemctl stop picket.service; fi';
export const FORGET_SCRIPT = 'if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi';

export const FIRST_STEPS = [
  `  sudo picket init -c ${CONFIG}     (or copy a configuration there)`,
  `  sudo picket check -c ${CONFIG}`,
  '  sudo systemctl start picket',
];
