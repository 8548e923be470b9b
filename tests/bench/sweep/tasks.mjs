// tasks.fw, for Node.
import dgram from "node:dgram";
import dns from "node:dns/promises";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import timers from "node:timers/promises";
import { each, eachAsync, lines, measureAsync, n, names, numbers, page, size } from "./measure.mjs";

const nothing = async () => {};
async function* feed() {
  for (const x of numbers) yield x;
}

await measureAsync("spawn", async () => {
  let ended = 0;
  for (let i = 0; i < n; i++) queueMicrotask(() => ended++);
  await nothing();
  return ended;
});
await eachAsync("start, join", async () => await nothing().then(() => 0));
await eachAsync("yield", async () => await timers.setImmediate(0), 10);
await measureAsync("Group, sleep", async () => {
  await Promise.all(numbers.map(() => timers.setTimeout(1)));
  return 0;
});
await eachAsync("timeout", async () => {
  let timer;
  await Promise.race([nothing(), new Promise((done) => { timer = setTimeout(done, 1000); })]);
  clearTimeout(timer);
  return 0;
}, 10);
await eachAsync("cancel", async () => {
  const control = new AbortController();
  const sleeper = timers.setTimeout(1000, 0, { signal: control.signal }).catch(() => 1);
  control.abort();
  return await sleeper;
}, 20);
await measureAsync("Channel", async () => {
  let total = 0;
  for await (const x of feed()) total += x;
  return total;
});
await measureAsync("select", async () => {
  const source = feed();
  let total = 0;
  for (let i = 0; i < n; i++) {
    total += (await Promise.race([new Promise(() => {}), source.next()])).value;
  }
  return total;
});

const listener = net.createServer({ noDelay: true }, (peer) => peer.pipe(peer));
await once(listener.listen(0, "127.0.0.1"), "listening");
const connect = () => net.connect({ port: listener.address().port, host: "127.0.0.1" });
const socket = connect().setNoDelay().setEncoding("utf8");
const inbox = dgram.createSocket("udp4");
await once(inbox.bind(0, "127.0.0.1"), "listening");

await eachAsync("connect, accept", async () => {
  await once(connect().end().resume(), "close");
  return 0;
}, 500);
await eachAsync("write, readLine", async (i) => {
  socket.write(`${lines[i]}\n`);
  return (await once(socket, "data"))[0].length - 1;
}, 100);
await measureAsync("write, readExactly", async () => {
  let got = "";
  socket.write(page);
  await new Promise((done) => socket.on("data", (part) => {
    if ((got += part).length === page.length) done();
  }));
  socket.removeAllListeners("data");
  return size(got);
});
await eachAsync("UDP", async (i) => {
  inbox.send(lines[i], inbox.address().port, "127.0.0.1");
  return (await once(inbox, "message"))[0].length;
}, 100);
await eachAsync("resolve", async () =>
  (await dns.lookup("localhost", { all: true })).length > 0, 500);

const server = http.createServer((request, response) => {
  if (request.method === "POST") return request.pipe(response);
  const url = new URL(request.url, "http://host");
  response.setHeader("X-Host", request.headers.host);
  response.end(url.pathname.split("/")[2] + url.searchParams.get("q"));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const site = `http://127.0.0.1:${server.address().port}`;
const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

await eachAsync("fetch, serve", async (i) =>
  (await (await fetch(`${site}/item/${i}?q=a`)).text()).length, 200);
await measureAsync("fetch, a large body", async () =>
  (await (await fetch(`${site}/echo`, { method: "POST", body: page })).text()).length);
each("escapeHtml", (i) => size(`<b>${lines[i]}`.replace(/[&<>"']/g, (c) => entities[c])));
each("encodeUrl", (i) => size(encodeURIComponent(lines[i])));
each("decodeUrl", (i) => size(decodeURIComponent(`a%20${names[i]}`)));
each("resolveUrl", (i) => size(new URL(`../${names[i]}`, "http://host/a/b/c").href));
process.exit(0);
