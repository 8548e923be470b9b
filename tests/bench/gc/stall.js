// The work of stall.fw. Usage: node stall.js OBJECTS PARKED_TASKS
class Entry {
  constructor(key) {
    this.key = key;
    this.value = key * 3;
  }
}

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const park = async () => { await sleep(3600000); };

function longestStall(count) {
  const live = [];
  for (let i = 1; i <= count; i++) live.push(new Entry(i));
  let longest = 0;
  let place = 0;
  for (let round = 0; round < 20000; round++) {
    const start = performance.now();
    for (let i = 0; i < 1000; i++) {
      place = (place + 7919) % count;
      live[place] = new Entry(place);
    }
    longest = Math.max(longest, performance.now() - start);
  }
  return longest;
}

for (let i = 0; i < Number(process.argv[3]); i++) park();
sleep(1).then(() => {
  console.log(longestStall(Number(process.argv[2])) + " ms");
  process.exit(0);
});
