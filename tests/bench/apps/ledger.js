// Books a stream of payments: maps with integer and string keys, with insertions and removals.

function run(payments) {
  const shops = Array.from({ length: 3000 }, (_, i) => "shop-" + i * 7919 % 10007);

  const balances = new Map(), takings = new Map();
  let closed = 0, seed = 7;
  for (let n = 0; n < payments; n++) {
    seed = seed * 1949 % 1048573;
    const account = seed % 50000 * 1021, amount = seed % 97;
    const balance = (balances.get(account) ?? 0) + amount;
    if (balance > 500) {
      balances.delete(account);
      closed++;
    } else {
      balances.set(account, balance);
    }
    const shop = shops[seed % 3000];
    takings.set(shop, (takings.get(shop) ?? 0) + amount);
  }

  let held = 0, best = 0;
  for (const balance of balances.values()) held += balance;
  for (const taken of takings.values()) if (taken > best) best = taken;
  console.log(`${closed} ${held} ${best}`);
}

run(3000000);
