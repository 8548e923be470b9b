// Dynamic programming: the cheapest order in which to multiply a chain of matrices.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int cheapest(const int* sizes, int count) {
  int* costs = calloc(count * count, sizeof(int));
  for (int length = 1; length < count; length++) {
    for (int first = 0; first < count - length; first++) {
      int last = first + length, best = 2147483647;
      for (int cut = first; cut < last; cut++) {
        int cost = costs[first * count + cut] + costs[(cut + 1) * count + last];
        cost += sizes[first] * sizes[cut + 1] * sizes[last + 1];
        if (cost < best) best = cost;
      }
      costs[first * count + last] = best;
    }
  }
  int result = costs[count - 1];
  free(costs);
  return result;
}

int main(void) {
  long total = 0;
  for (int round = 1; round <= 40; round++) {
    int sizes[301];
    for (int i = 0; i <= 300; i++) sizes[i] = 1 + randomBelow(100);
    total += cheapest(sizes, 300);
  }
  printf("%ld\n", total);
}
