// Dynamic programming: the shortest tour of some cities, over their subsets.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

enum { FAR = 1000000000 };

static int shortestTour(const int* distances, int count) {
  int* best = malloc((count << count) * sizeof(int));
  for (int i = 0; i < count << count; i++) best[i] = FAR;
  best[count] = 0;
  for (int seen = 1; seen < 1 << count; seen++) {
    for (int last = 0; last < count; last++) {
      int sofar = best[seen * count + last];
      if (sofar == FAR) continue;
      for (int next = 0; next < count; next++) {
        if ((seen >> next) & 1) continue;
        int at = (seen | (1 << next)) * count + next;
        int length = sofar + distances[last * count + next];
        if (length < best[at]) best[at] = length;
      }
    }
  }
  int shortest = FAR;
  for (int last = 1; last < count; last++) {
    int length = best[((1 << count) - 1) * count + last] + distances[last * count];
    if (length < shortest) shortest = length;
  }
  free(best);
  return shortest;
}

int main(void) {
  for (int round = 1; round <= 20; round++) {
    int distances[256];
    for (int i = 0; i < 256; i++) distances[i] = 1 + randomBelow(1000);
    printf("%d\n", shortestTour(distances, 16));
  }
}
