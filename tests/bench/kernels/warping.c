// Dynamic programming: the distance between two series under time warping.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int distance(const int* a, const int* b, int count) {
  int* above = malloc((count + 1) * sizeof(int));
  int* row = malloc((count + 1) * sizeof(int));
  for (int j = 0; j <= count; j++) above[j] = row[j] = 1000000000;
  above[0] = 0;
  for (int i = 0; i < count; i++) {
    row[0] = 1000000000;
    for (int j = 1; j <= count; j++) {
      int least = above[j - 1];
      if (above[j] < least) least = above[j];
      if (row[j - 1] < least) least = row[j - 1];
      row[j] = least + abs(a[i] - b[j - 1]);
    }
    int* held = above;
    above = row;
    row = held;
  }
  int result = above[count];
  free(above);
  free(row);
  return result;
}

static void makeSeries(int* series) {
  series[0] = 0;
  for (int i = 1; i < 600; i++) series[i] = series[i - 1] + randomBelow(21) - 10;
}

int main(void) {
  long total = 0;
  for (int round = 1; round <= 500; round++) {
    int first[600], second[600];
    makeSeries(first);
    makeSeries(second);
    total += distance(first, second, 600);
  }
  printf("%ld\n", total);
}
