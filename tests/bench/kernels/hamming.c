// Bit tricks: finds the nearest of many fingerprints, counting bits in parallel.

#include <stdint.h>
#include <stdio.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static int countBits(uint32_t word) {
  uint32_t x = word - ((word >> 1) & 0x55555555);
  x = (x & 0x33333333) + ((x >> 2) & 0x33333333);
  x = (x + (x >> 4)) & 0x0f0f0f0f;
  return x * 0x01010101 >> 24;
}

static uint32_t fingerprint(void) {
  uint32_t high = randomBelow(65536);
  return high << 16 | randomBelow(65536);
}

int main(void) {
  static uint32_t prints[20000];
  for (int i = 0; i < 20000; i++) prints[i] = fingerprint();
  long total = 0;
  for (int round = 1; round <= 10000; round++) {
    uint32_t wanted = fingerprint();
    int nearest = 0, least = 33;
    for (int i = 0; i < 20000; i++) {
      int distance = countBits(prints[i] ^ wanted);
      if (distance < least) {
        nearest = i;
        least = distance;
      }
    }
    total += nearest + least;
  }
  printf("%ld\n", total);
}
