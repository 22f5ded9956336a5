import type { KeyObject } from 'node:crypto';
import type { SiteReport } from '../report.ts';
import type { SitePlan } from './site-plan.ts';

export type { SitePlan };

export interface PlanOptions {
  readonly template: string;
  readonly values: string;
  /** Patterns from `--sites`. Default: every row. */
  readonly sites?: readonly string[];
  /** Patterns from `--overwrite`. */
  readonly overwrite?: readonly string[];
  /** Model files in the same release. */
  readonly model?: readonly string[];
  /** Lets it ask gateways for their settings. */
  readonly key?: KeyObject;
}

export declare function planConfigs(
  office: unknown,
  sites: ReadonlyMap<string, Partial<SiteReport>>,
  options: PlanOptions,
): Promise<SitePlan[]>;
export declare function describePlans(plans: readonly SitePlan[]): string[];
export declare function recordSent(options: { readonly template: string }, plan: SitePlan, version: string): void;
