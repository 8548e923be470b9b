// Sorting: a merge sort that counts the pairs that were out of order.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static long sort(int* items, int* spare, int start, int end) {
  if (end - start < 2) return 0;
  int middle = (start + end) / 2;
  long count = sort(items, spare, start, middle) + sort(items, spare, middle, end);
  int left = start, right = middle;
  for (int at = start; at < end; at++) {
    if (right == end || (left < middle && items[left] <= items[right])) {
      spare[at] = items[left++];
    } else {
      spare[at] = items[right++];
      count += middle - left;
    }
  }
  for (int at = start; at < end; at++) items[at] = spare[at];
  return count;
}

int main(void) {
  enum { COUNT = 400000 };
  for (int round = 1; round <= 8; round++) {
    int *items = malloc(COUNT * sizeof(int)), *spare = malloc(COUNT * sizeof(int));
    for (int i = 0; i < COUNT; i++) items[i] = randomBelow(10000000);
    printf("%ld\n", sort(items, spare, 0, COUNT));
    free(items);
    free(spare);
  }
}
