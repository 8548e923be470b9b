// A plain script: top-level loops on globals, with arrays and a Map.

const prices = [], names = [], stock = new Map();
let seed = 7, revenue = 0, refills = 0;

for (let i = 0; i < 500; i++) {
  names.push("item" + i);
  prices.push(i % 40 + 1);
  stock.set("item" + i, 20);
}

for (let day = 1; day <= 3000; day++) {
  const basket = [];
  while (basket.length < 1000) {
    seed = seed * 1949 % 1048573;
    basket.push(seed % 500);
  }
  for (let j = 0; j < basket.length; j++) {
    const item = basket[j], name = names[item];
    let left = stock.get(name);
    if (left === 0) {
      left = 20;
      refills++;
      prices[item] = prices[item] % 40 + 1;
    }
    stock.set(name, left - 1);
    revenue += prices[item];
  }
}

console.log(`${revenue} ${refills}`);
