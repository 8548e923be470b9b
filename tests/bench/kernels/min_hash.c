// Hashing: estimates how alike two sets are from the least value of each of many hashes.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int* signature(const int* items, int count) {
  int* least = malloc(64 * sizeof(int));
  for (int k = 0; k < 64; k++) {
    int smallest = 2147483647;
    for (int i = 0; i < count; i++) {
      uint32_t mixed = (uint32_t)(items[i] ^ (k * 40503)) * 0x2545f491;
      int hash = (mixed ^ (mixed >> 13)) * 0x5bd1e995 >> 1;
      if (hash < smallest) smallest = hash;
    }
    least[k] = smallest;
  }
  return least;
}

int main(void) {
  static int items[1000];
  int* before = signature(items, 1000);
  int same = 0;
  for (int round = 1; round <= 5000; round++) {
    for (int i = 0; i < 200; i++) {
      int at = randomBelow(1000);
      items[at] = randomBelow(1000000);
    }
    int* after = signature(items, 1000);
    for (int k = 0; k < 64; k++) same += before[k] == after[k];
    free(before);
    before = after;
  }
  printf("%d\n", same);
}
