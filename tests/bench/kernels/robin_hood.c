// Hashing: a table in which a key that has come far takes the place of one that has not.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

enum { SIZE = 65536 };

static int home(int key) { return (uint32_t)key * 0x61c88647 >> 16; }

static void add(int* keys, int key) {
  int at = home(key), travelled = 0;
  while (keys[at] != 0) {
    if (keys[at] == key) return;
    int theirs = (at - home(keys[at])) & (SIZE - 1);
    if (theirs < travelled) {
      int held = keys[at];
      keys[at] = key;
      key = held;
      travelled = theirs;
    }
    at = (at + 1) & (SIZE - 1);
    travelled++;
  }
  keys[at] = key;
}

static int has(const int* keys, int key) {
  int at = home(key), travelled = 0;
  while (keys[at] != key) {
    if (keys[at] == 0 || ((at - home(keys[at])) & (SIZE - 1)) < travelled) return 0;
    at = (at + 1) & (SIZE - 1);
    travelled++;
  }
  return 1;
}

int main(void) {
  int found = 0;
  for (int round = 1; round <= 150; round++) {
    int* keys = calloc(SIZE, sizeof(int));
    for (int i = 0; i < 50000; i++) add(keys, 1 + randomBelow(1000000));
    for (int i = 0; i < 100000; i++) found += has(keys, 1 + randomBelow(1000000));
    free(keys);
  }
  printf("%d\n", found);
}
