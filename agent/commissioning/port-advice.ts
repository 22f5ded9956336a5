/** What to do about a problem that says the serial port is held; nothing for any other problem. */
export function heldPortAdvice(problem = ''): string[] {
  if (!/is using it/.test(problem)) return [];
  return [
    'If that is a running Picket agent, "picket status" shows its latest readings. To use the port, stop the agent ' +
      'first ("sudo systemctl stop picket" for a service), and start it again afterwards.',
  ];
}
