// Sorting: exchanges items across a gap that shrinks.

#include <stdint.h>
#include <stdio.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static void sort(int* items, int count) {
  int gap = count, swapped = 1;
  while (gap > 1 || swapped) {
    if (gap > 1) gap = gap * 10 / 13;
    swapped = 0;
    for (int i = 0; i < count - gap; i++) {
      if (items[i] > items[i + gap]) {
        int held = items[i];
        items[i] = items[i + gap];
        items[i + gap] = held;
        swapped = 1;
      }
    }
  }
}

int main(void) {
  static int items[50000];
  long total = 0;
  for (int round = 1; round <= 100; round++) {
    for (int i = 0; i < 50000; i++) items[i] = randomBelow(10000000);
    sort(items, 50000);
    total += items[round * 400];
  }
  printf("%ld\n", total);
}
