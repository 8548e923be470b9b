// Hashing: fills a Bloom filter, and counts its false positives.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 16384 };

static uint32_t mix(uint32_t key) {
  uint32_t hash = (key ^ (key >> 16)) * 0x45d9f3b;
  hash = (hash ^ (hash >> 16)) * 0x45d9f3b;
  return hash ^ (hash >> 16);
}

static void add(uint32_t* bits, int key) {
  uint32_t hash = mix(key), stride = mix(hash) | 1;
  for (int probe = 1; probe <= 5; probe++) {
    bits[(hash >> 5) & (WORDS - 1)] |= 1u << (hash & 31);
    hash += stride;
  }
}

static int mayHave(const uint32_t* bits, int key) {
  uint32_t hash = mix(key), stride = mix(hash) | 1;
  for (int probe = 1; probe <= 5; probe++) {
    if ((bits[(hash >> 5) & (WORDS - 1)] & (1u << (hash & 31))) == 0) return 0;
    hash += stride;
  }
  return 1;
}

int main(void) {
  int found = 0;
  for (int round = 0; round < 100; round++) {
    uint32_t* bits = calloc(WORDS, sizeof(uint32_t));
    for (int key = 0; key < 60000; key++) add(bits, round * 1000000 + key);
    for (int key = 0; key < 200000; key++) {
      if (mayHave(bits, round * 1000000 + key)) found++;
    }
    free(bits);
  }
  printf("%d\n", found);
}
