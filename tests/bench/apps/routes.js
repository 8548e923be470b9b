// Finds routes: Dijkstra with a binary heap on a random graph, and breadth first through a maze.

let seed = 7;

function random(bound) {
  seed = seed * 1949 % 1048573;
  return seed % bound;
}

class Heap {
  entries = [];

  add(entry) {
    const entries = this.entries;
    let i = entries.length;
    entries.push(entry);
    while (i > 0 && entries[(i - 1) >> 1].distance > entry.distance) {
      entries[i] = entries[(i - 1) >> 1];
      i = (i - 1) >> 1;
    }
    entries[i] = entry;
  }

  take() {
    const entries = this.entries;
    const top = entries[0], last = entries.pop(), size = entries.length;
    if (size === 0) return top;
    let i = 0;
    while (2 * i + 1 < size) {
      let child = 2 * i + 1;
      if (child + 1 < size && entries[child + 1].distance < entries[child].distance) child++;
      if (entries[child].distance >= last.distance) break;
      entries[i] = entries[child];
      i = child;
    }
    entries[i] = last;
    return top;
  }
}

function farthest(graph, start) {
  const distances = new Array(graph.length).fill(1000000000);
  const heap = new Heap();
  let result = 0;
  distances[start] = 0;
  heap.add({ node: start, distance: 0 });
  while (heap.entries.length > 0) {
    const entry = heap.take();
    if (entry.distance > distances[entry.node]) continue;
    result = entry.distance;
    for (const edge of graph[entry.node]) {
      const distance = entry.distance + edge.cost;
      if (distance < distances[edge.target]) {
        distances[edge.target] = distance;
        heap.add({ node: edge.target, distance });
      }
    }
  }
  return result;
}

function flood(walls, start) {
  const size = walls.length;
  const steps = Array.from({ length: size }, () => new Array(size).fill(-1));
  const dx = [1, 0, -1, 0], dy = [0, 1, 0, -1];
  const queue = [start * size + start];
  let total = 0;
  steps[start][start] = 0;
  for (let head = 0; head < queue.length; head++) {
    const x = queue[head] % size, y = Math.trunc(queue[head] / size);
    total += steps[y][x];
    for (let d = 0; d < 4; d++) {
      const nx = x + dx[d], ny = y + dy[d];
      if (nx < 0 || ny < 0 || nx >= size || ny >= size || walls[ny][nx] || steps[ny][nx] >= 0) continue;
      steps[ny][nx] = steps[y][x] + 1;
      queue.push(ny * size + nx);
    }
  }
  return total;
}

function run(nodes, rounds) {
  const graph = [];
  for (let i = 0; i < nodes; i++) {
    const edges = [];
    for (let j = 0; j < 5; j++) edges.push({ target: random(nodes), cost: random(100) + 1 });
    graph.push(edges);
  }
  const walls = Array.from({ length: 400 }, () => Array.from({ length: 400 }, () => random(4) === 0));
  let hash = 0;
  for (let round = 1; round <= rounds; round++) {
    hash = (hash * 31 + farthest(graph, round) + flood(walls, round * 10)) % 1000003;
  }
  console.log(`${hash}`);
}

run(20000, 16);
