// Fills a buffer from xorshift, then takes its CRC-32, its Adler-32 and a 64-bit FNV-1a of its start.

const TABLE = Int32Array.from({ length: 256 }, (_, c) => {
  for (let bit = 0; bit < 8; bit++) c = c & 1 ? 0xEDB88320 ^ (c >>> 1) : c >>> 1;
  return c;
});

function scramble(bytes, state) {
  for (let i = 0; i < bytes.length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    bytes[i] = state & 255;
  }
  return state;
}

function crc32(bytes) {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = TABLE[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return ~crc;
}

function adler32(bytes) {
  let a = 1, b = 0;
  for (let i = 0; i < bytes.length; i++) {
    a = (a + bytes[i]) % 65521;
    b = (b + a) % 65521;
  }
  return (b << 16) | a;
}

function fnv1a(bytes, count) {
  let hash = 0xCBF29CE484222325n;
  for (let i = 0; i < count; i++) hash = BigInt.asUintN(64, (hash ^ BigInt(bytes[i])) * 0x100000001B3n);
  return hash;
}

function run(rounds) {
  const bytes = new Uint8Array(65536);
  let state = 7, sum = 0;
  for (let round = 0; round < rounds; round++) {
    state = scramble(bytes, state);
    sum ^= crc32(bytes) ^ adler32(bytes) ^ Number(fnv1a(bytes, 1024) >> 32n);
  }
  console.log(`${sum}`);
}

run(300);
