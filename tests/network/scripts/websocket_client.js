// Trades every kind of message with an echo server, using the `ws` package. The argument is its URL.
const assert = require("node:assert");
const { randomBytes } = require("node:crypto");
const { once } = require("node:events");
const WebSocket = require("ws");

async function main() {
  const socket = new WebSocket(process.argv[2]);
  await once(socket, "open");
  for (const size of [0, 125, 126, 65535, 65536, 2000000]) {
    const bytes = randomBytes(size);
    socket.send(bytes);
    assert.deepStrictEqual(await once(socket, "message"), [bytes, true]);
  }

  // A ping between fragments, which split a character.
  const text = Buffer.from("héllo");
  socket.send(text.subarray(0, 2), { binary: false, fin: false });
  socket.ping("there?");
  assert.strictEqual(String(await once(socket, "pong")), "there?");
  socket.send(text.subarray(2), { binary: false });
  assert.deepStrictEqual(await once(socket, "message"), [text, false]);

  socket.send("bye");
  console.log("closed", (await once(socket, "close")).join(" "));
}
main();
