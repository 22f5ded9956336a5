import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** `reply` gives a status, or answers by itself and gives nothing. */
export async function startReceiver(reply = (_body, _response): number | undefined => 204, tls = undefined) {
  const receiver = { reply, url: '', posts: [], taken: [] };
  const handle = async (request, response) => {
    const post = { body: await text(request), headers: request.headers, path: request.url, at: performance.now() };
    receiver.posts.push(post);
    const status = receiver.reply(post.body, response);
    if (status < 300) receiver.taken.push(post.body);
    if (status) response.writeHead(status).end();
  };
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  receiver.url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/hook/t0ken?key=t0ken`;
  return receiver;
}
