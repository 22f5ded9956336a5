import { useEffect, useRef, useState } from 'preact/hooks';
import type { Span } from '../../charts/chart-data.ts';
import type { Series } from '../api.ts';
import { ask } from './gateway.ts';

/** In milliseconds. */
const QUICKEST_REFRESH = 1000;
const SLOWEST_REFRESH = 60_000;
const RETRY = 5000;
/** A live chart is refreshed about when it has moved by this share of its width. */
const REFRESH_SHARE = 1 / 500;

export const iso = (time: number): string => new Date(time).toISOString();

export const seriesQuery = (points: readonly string[], { from, to }: Span): URLSearchParams =>
  new URLSearchParams({ points: points.join(','), from: iso(from), to: iso(to) });

/** Now, rounded up so that it changes only when a chart of this length is worth refreshing. */
export function liveEdge(now: number, length: number): number {
  const step = Math.min(SLOWEST_REFRESH, Math.ceil((length * REFRESH_SHARE) / QUICKEST_REFRESH) * QUICKEST_REFRESH);
  return Math.ceil(now / step) * step;
}

export interface Fetched {
  /** The last answer, which stays in view while the next one loads. */
  readonly series?: Series;
  readonly error?: string;
  /** What the user last chose has not been answered yet. */
  readonly isLoading: boolean;
}

/**
 * Fetches at once when the points or `choice` change. What time alone changes waits for the request under way, so that
 * a slow gateway is never given a queue.
 */
export function useSeries(points: readonly string[], span: Span, now: number, choice: string): Fetched {
  const edge = Math.min(span.to, liveEdge(now, span.to - span.from));
  const wish = `${points} ${choice}`;
  const wanted = { wish, key: `${wish} ${span.from} ${edge}`, query: seriesQuery(points, span) };
  const [answer, setAnswer] = useState<{ wish?: string; key?: string; series?: Series; error?: string }>({});
  const asked = useRef(wanted);
  if (asked.current.wish !== wish || asked.current.key === answer.key) asked.current = wanted;
  const { key, query } = asked.current;

  useEffect(() => {
    if (points.length === 0) return undefined;
    let isWanted = true;
    let retry: number | undefined;
    const load = async (): Promise<void> => {
      const outcome = await ask<Series>(`api/series?${query}&width=${Math.min(innerWidth, 1100)}`).then(
        (series) => ({ series, key, error: undefined }),
        (error: Error) => ({ error: error.message, key: undefined }),
      );
      if (!isWanted) return;
      setAnswer((before) => ({ ...before, ...outcome, wish }));
      if (outcome.error) retry = window.setTimeout(load, RETRY);
    };
    load();
    return () => {
      isWanted = false;
      clearTimeout(retry);
    };
  }, [key]);

  const isAnswered = answer.wish === wish;
  return { series: answer.series, error: isAnswered ? answer.error : undefined, isLoading: !isAnswered };
}
