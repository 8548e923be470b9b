// Bit tricks: finds a pattern with at most one wrong letter, a word of states at a time.

#include <stdint.h>
#include <stdio.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int countMatches(const int* letters, int length, const int* pattern, int size) {
  int masks[4] = {0};
  for (int i = 0; i < size; i++) masks[pattern[i]] |= 1 << i;
  int last = 1 << (size - 1), exact = 0, near = 0, count = 0;
  for (int i = 0; i < length; i++) {
    int started = exact << 1 | 1;
    near = ((near << 1 | 1) & masks[letters[i]]) | started;
    exact = started & masks[letters[i]];
    if (near & last) count++;
  }
  return count;
}

int main(void) {
  static int letters[200000];
  for (int i = 0; i < 200000; i++) letters[i] = randomBelow(4);
  int total = 0;
  for (int round = 1; round <= 1500; round++) {
    int pattern[12], size = 8 + round % 5;
    for (int i = 0; i < size; i++) pattern[i] = randomBelow(4);
    total += countMatches(letters, 200000, pattern, size);
  }
  printf("%d\n", total);
}
