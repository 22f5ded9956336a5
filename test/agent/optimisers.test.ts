import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { whenBusy } from '../../agent/optimisers.ts';

test('an agent counts as busy once, and only when it uses over 3% of a core', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onBusy = vi.fn();
  let used = 5000;
  whenBusy(onBusy, () => used);
  const work = (milliseconds) => {
    used += milliseconds;
    vi.advanceTimersByTime(10_000);
  };
  for (let stretch = 0; stretch < 100; stretch++) work(290);
  expect(onBusy).not.toHaveBeenCalled();
  work(310);
  work(5000);
  expect(onBusy).toHaveBeenCalledOnce();
});

test('hot code reaches Maglev only after the start, and TurboFan once the process is busy', () => {
  const script = `
    import { mock } from 'node:test';
    mock.timers.enable({ apis: ['setTimeout', 'setInterval'] });
    const { optimiseAsNeeded } = await import(${JSON.stringify(import.meta.resolve('../../agent/optimisers.ts'))});
    function hot(x) { return Math.sqrt(x) + 1; }
    function phase(name, microseconds) {
      process.cpuUsage = () => ({ user: microseconds, system: 0 });
      mock.timers.tick(name === 'start' ? 0 : name === 'light' ? 2000 : 10000);
      for (let i = 0; i < 2e6; i++) hot(i);
      console.log(name, %ActiveTierIsTurbofan(hot) ? 'turbofan' : %ActiveTierIsMaglev(hot) ? 'maglev' : 'none');
    }
    %NeverOptimizeFunction(phase);
    optimiseAsNeeded('absent.yaml');
    phase('start', 0);
    phase('light', 0);
    phase('busy', 1e6);`;
  const flags = ['--allow-natives-syntax', '--no-concurrent-recompilation', '--input-type=module'];
  const { stdout, stderr } = spawnSync(process.execPath, [...flags, '-e', script], { encoding: 'utf8' });
  expect(stdout, stderr).toBe('start none\nlight maglev\nbusy turbofan\n');
});
