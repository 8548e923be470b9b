// Traces spheres with shadows and reflections: many short-lived vector objects.

class Vector {
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  plus(other) { return new Vector(this.x + other.x, this.y + other.y, this.z + other.z); }
  minus(other) { return new Vector(this.x - other.x, this.y - other.y, this.z - other.z); }
  times(k) { return new Vector(this.x * k, this.y * k, this.z * k); }
  dot(other) { return this.x * other.x + this.y * other.y + this.z * other.z; }
  unit() { return this.times(1 / Math.sqrt(this.dot(this))); }
}

const LIGHT = new Vector(-6, 9, -4);

function nearest(scene, origin, direction) {
  let best = null;
  for (const sphere of scene) {
    const offset = sphere.center.minus(origin);
    const along = offset.dot(direction);
    const inside = sphere.radius * sphere.radius - offset.dot(offset) + along * along;
    if (inside < 0) continue;
    const distance = along - Math.sqrt(inside);
    if (distance > 0.001 && (best === null || distance < best.distance)) best = { sphere, distance };
  }
  return best;
}

function trace(scene, origin, direction, depth) {
  const hit = nearest(scene, origin, direction);
  if (hit === null) return new Vector(0.2, 0.3, 0.5);
  const point = origin.plus(direction.times(hit.distance));
  const normal = point.minus(hit.sphere.center).unit();
  const toLight = LIGHT.minus(point).unit();
  let brightness = 0.1;
  if (nearest(scene, point, toLight) === null) brightness += Math.max(0, normal.dot(toLight));
  const color = hit.sphere.color.times(brightness);
  if (depth === 0) return color;
  const bounce = direction.minus(normal.times(2 * direction.dot(normal)));
  return color.plus(trace(scene, point, bounce, depth - 1).times(hit.sphere.shine));
}

function render(size) {
  const scene = [{ center: new Vector(0, -1001, 0), radius: 1000, color: new Vector(0.6, 0.6, 0.6), shine: 0.2 }];
  for (let i = 0; i < 12; i++) {
    const center = new Vector(i % 4 * 1.5 - 2.25, i % 3 * 0.4 - 0.3, Math.trunc(i / 4) * 1.5 + 3);
    scene.push({ center, radius: 0.6, color: new Vector(i * 0.08, 0.5, 1 - i * 0.08), shine: 0.5 });
  }
  const eye = new Vector(0, 1, -2);
  let hash = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const direction = new Vector(column / size - 0.5, 0.3 - row / size, 1);
      const color = trace(scene, eye, direction.unit(), 3);
      hash = (hash * 31 + Math.trunc((color.x + color.y + color.z) * 85)) % 1000003;
    }
  }
  console.log(`${hash}`);
}

render(700);
