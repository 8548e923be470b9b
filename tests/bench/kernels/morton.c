// Bit tricks: interleaves coordinates, and finds the nearest code by differing bits.

#include <stdint.h>
#include <stdio.h>

static uint32_t seed = 1;
static int randomBelow(int bound) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 8) % bound;
}

static uint32_t spread(uint32_t value) {
  uint32_t bits = (value | (value << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

static int countOnes(uint32_t value) {
  uint32_t bits = value - ((value >> 1) & 0x55555555);
  bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
  return (((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

static uint32_t randomCode(void) {
  uint32_t x = spread(randomBelow(32768));
  return x | (spread(randomBelow(32768)) << 1);
}

static int nearest(const uint32_t* codes, int count, uint32_t code) {
  int best = 0, least = 33;
  for (int i = 0; i < count; i++) {
    int distance = countOnes(codes[i] ^ code);
    if (distance < least) {
      least = distance;
      best = i;
    }
  }
  return best;
}

int main(void) {
  static uint32_t codes[5000];
  for (int i = 0; i < 5000; i++) codes[i] = randomCode();
  long total = 0;
  for (int i = 1; i <= 40000; i++) total += nearest(codes, 5000, randomCode());
  printf("%ld\n", total);
}
