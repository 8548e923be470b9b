// Hashing: inserts keys into a cuckoo table, and looks for others.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

enum { BITS = 16 };
static int firstSlot(int key) { return (key * 0x2c1b3c6du) >> (32 - BITS); }
static int secondSlot(int key) { return (1 << BITS) + ((key * 0x297a2d39u) >> (32 - BITS)); }
static int has(const int* slots, int key) {
  return slots[firstSlot(key)] == key || slots[secondSlot(key)] == key;
}

static int insert(int* slots, int key) {
  int homeless = key, at = firstSlot(key);
  for (int moves = 0; moves < 50; moves++) {
    int evicted = slots[at];
    slots[at] = homeless;
    if (evicted == 0) return moves;
    homeless = evicted;
    at = at < 1 << BITS ? secondSlot(homeless) : firstSlot(homeless);
  }
  return 50;
}

int main(void) {
  int moves = 0, found = 0;
  for (int round = 1; round <= 200; round++) {
    int* slots = calloc(2 << BITS, sizeof(int));
    for (int i = 1; i <= 58000; i++) {
      int key = 1 + randomBelow(1000000);
      if (!has(slots, key)) moves += insert(slots, key);
    }
    for (int i = 1; i <= 200000; i++) {
      if (has(slots, 1 + randomBelow(1000000))) found++;
    }
    free(slots);
  }
  printf("%d %d\n", moves, found);
}
