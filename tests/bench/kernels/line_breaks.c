// Dynamic programming: breaks a paragraph into lines that are least ragged.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int raggedness(const int* widths, int count, int limit) {
  int* best = calloc(count + 1, sizeof(int));
  for (int end = 1; end <= count; end++) {
    int least = 1000000000, used = -1;
    for (int start = end - 1; start >= 0; start--) {
      used += widths[start] + 1;
      if (used > limit) break;
      int cost = best[start] + (limit - used) * (limit - used);
      if (cost < least) least = cost;
    }
    best[end] = least;
  }
  int result = best[count];
  free(best);
  return result;
}

int main(void) {
  static int widths[5000];
  long total = 0;
  for (int round = 1; round <= 2000; round++) {
    for (int i = 0; i < 5000; i++) widths[i] = 1 + randomBelow(10);
    total += raggedness(widths, 5000, 60 + round % 60);
  }
  printf("%ld\n", total);
}
