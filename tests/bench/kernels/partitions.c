// Dynamic programming: the ways to write each number as a sum, modulo a prime.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRIME = 1000000007 };

static int partitions(int limit) {
  int* ways = calloc(limit + 1, sizeof(int));
  ways[0] = 1;
  for (int part = 1; part <= limit; part++) {
    for (int sum = part; sum <= limit; sum++) {
      int total = ways[sum] + ways[sum - part];
      ways[sum] = total >= PRIME ? total - PRIME : total;
    }
  }
  int result = ways[limit];
  free(ways);
  return result;
}

int main(void) {
  for (int limit = 15000; limit <= 15003; limit++) printf("%d\n", partitions(limit));
}
