// The program under test: Picket, with one more command. Its training and queries run this same program.
void (process.argv[2] === 'soak'
  ? import('./driven-agent.ts').then(({ runDriven }) => runDriven(JSON.parse(process.argv[3])))
  : import('../../../agent/main.ts'));
