export interface Difference {
  readonly setting: string;
  /** Absent where the setting is. Secrets are masked. */
  readonly from?: string;
  readonly to?: string;
}

export interface SitePlan {
  readonly id: string;
  /** The configuration to release. */
  readonly text: string;
  /** `blocked`: sending it would replace settings that the office has not accepted. */
  readonly state: 'unchanged' | 'blocked' | 'due';
  /** From what the site runs to `text`. Absent where what it runs is not known. */
  readonly differences?: readonly Difference[];
  /** What was changed at the site, where that can be seen. */
  readonly edits?: readonly Difference[];
  /** Sentences: why it is blocked, and whatever else the engineer should know. */
  readonly notes: readonly string[];
  /** For the manifest: the gateway refuses the release if its installed file has another fingerprint. */
  readonly installedConfig?: string;
  /** The highest configuration version that this site was sent or runs. A new one must be higher. */
  readonly latestVersion?: string;
  /** The version under which this very release has been sent, and waits. */
  readonly waiting?: string;
  /** A digest of the models that go with it. */
  readonly models?: string;
  /** The version that this would follow, or `installed`. */
  readonly replaces: string;
  /** For a revert: the version whose text this is, or `installed`. */
  readonly restores?: string;
}
