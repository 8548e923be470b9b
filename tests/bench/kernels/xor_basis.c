// Bit tricks: the rank of random matrices of bits, by elimination.

#include <stdint.h>
#include <stdio.h>

static uint64_t state = 88172645463325252;

static uint64_t next(void) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

static int rank(uint64_t* rows, int length) {
  int count = 0;
  for (int i = 0; i < length; i++) {
    uint64_t row = rows[i];
    if (row == 0) continue;
    count++;
    uint64_t lowest = row & -row;
    for (int j = i + 1; j < length; j++) {
      if (rows[j] & lowest) rows[j] ^= row;
    }
  }
  return count;
}

int main(void) {
  uint64_t rows[64];
  int total = 0;
  for (int round = 1; round <= 40000; round++) {
    for (int i = 0; i < 64; i++) {
      uint64_t first = next(), second = next();
      rows[i] = first & (second | next() * 3);
    }
    total += rank(rows, 64);
  }
  printf("%d\n", total);
}
