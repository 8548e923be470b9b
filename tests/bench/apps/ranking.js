// Ranks players several ways: the library's sort, map and filter, each with a closure.

function digest(players) {
  let hash = 0;
  for (const id of players.map((p) => p.id)) hash = (hash * 31 + id) % 1000003;
  return hash;
}

function run(count) {
  let seed = 7;
  const random = (bound) => {
    seed = seed * 1949 % 1048573;
    return seed % bound;
  };
  const players = [];
  for (let id = 1; id <= count; id++) {
    players.push({ id, name: "player" + random(50000), score: random(10000), age: random(60) + 15 });
  }

  players.sort((a, b) => a.name !== b.name ? (a.name < b.name ? -1 : 1) : a.id - b.id);
  console.log(`${digest(players)}`);
  for (let target = 2000; target <= 8000; target += 2000) {
    const adults = players.filter((p) => p.age >= 18);
    const gap = (p) => Math.abs(p.score - target);
    adults.sort((a, b) => gap(a) - gap(b) || a.id - b.id);
    console.log(`${digest(adults)}`);
  }
}

run(100000);
