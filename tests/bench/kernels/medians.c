// Sorting: finds order statistics by partitioning.

#include <stdint.h>
#include <stdio.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int itemOfRank(int* items, int count, int rank) {
  int low = 0, high = count - 1;
  while (low < high) {
    int pivot = items[(low + high) / 2], left = low, right = high;
    while (left <= right) {
      while (items[left] < pivot) left++;
      while (items[right] > pivot) right--;
      if (left <= right) {
        int held = items[left];
        items[left++] = items[right];
        items[right--] = held;
      }
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return items[rank];
}

int main(void) {
  static int items[10000];
  long total = 0;
  for (int round = 1; round <= 3000; round++) {
    for (int i = 0; i < 10000; i++) items[i] = randomBelow(1000000);
    total += itemOfRank(items, 10000, 5000);
  }
  printf("%ld\n", total);
}
