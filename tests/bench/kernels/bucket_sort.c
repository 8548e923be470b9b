// Sorting: deals items into buckets, and finishes by insertion.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static void sort(const int* items, int* sorted, int count) {
  int* starts = calloc(16385, sizeof(int));
  for (int i = 0; i < count; i++) starts[(items[i] >> 10) + 1]++;
  for (int i = 1; i <= 16384; i++) starts[i] += starts[i - 1];
  for (int i = 0; i < count; i++) sorted[starts[items[i] >> 10]++] = items[i];
  for (int i = 1; i < count; i++) {
    int item = sorted[i], at = i;
    for (; at > 0 && sorted[at - 1] > item; at--) sorted[at] = sorted[at - 1];
    sorted[at] = item;
  }
  free(starts);
}

int main(void) {
  static int items[100000], sorted[100000];
  long total = 0;
  for (int round = 1; round <= 250; round++) {
    for (int i = 0; i < 100000; i++) items[i] = randomBelow(16777216);
    sort(items, sorted, 100000);
    total += sorted[round * 300];
  }
  printf("%ld\n", total);
}
