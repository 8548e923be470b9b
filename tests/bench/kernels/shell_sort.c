// Sorting: insertion sorts over shrinking gaps.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static void sort(int* items, int count) {
  for (int gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap * 5 / 11;
    for (int i = gap; i < count; i++) {
      int item = items[i], at = i;
      for (; at >= gap && items[at - gap] > item; at -= gap) items[at] = items[at - gap];
      items[at] = item;
    }
  }
}

int main(void) {
  enum { COUNT = 300000 };
  for (int round = 1; round <= 10; round++) {
    int* items = malloc(COUNT * sizeof(int));
    for (int i = 0; i < COUNT; i++) items[i] = randomBelow(10000000);
    sort(items, COUNT);
    printf("%d %d\n", items[100], items[150000]);
    free(items);
  }
}
