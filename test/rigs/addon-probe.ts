// A small program for `npm run build -- --entry`: it uses both native addons, unpacked into the folder it is given.
import Database from 'better-sqlite3';
import { SerialPort } from 'serialport';
import { sqliteBinding, useAddonFolder } from '../../agent/native-addons.ts';

const [folder, serialPath] = process.argv.slice(2);
if (folder) useAddonFolder(folder);

const database = new Database(':memory:', { nativeBinding: sqliteBinding() });
console.log(database.prepare('SELECT 6 * 7').pluck().get());

if (serialPath) {
  const port = new SerialPort({ path: serialPath, baudRate: 9600 }, () => port.write('!'));
  port.once('data', (echo) => port.close(() => console.log(String(echo))));
}
