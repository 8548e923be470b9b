// The sweep's worst cases in plain C, over the layouts that the language asks for: a tagged int64
// or double, and a JSON node with all of its public fields. Build it with -O3 -march=native.

#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { kCount = 100000, kNodesPerRecord = 7 };

typedef struct {
  uint64_t is_decimal;
  union {
    int64_t whole;
    double decimal;
  };
} Dyn;

typedef struct Node {
  int64_t header, kind, number, integer, text, key;
  struct Node *first_child, *last_child, *next_sibling;
} Node;

Dyn wholes[kCount], decimals[kCount], mixed[kCount];
Node nodes[kCount * kNodesPerRecord], *records[kCount];

// Without a branch, which a mix of tags would mispredict.
static double AsDecimal(Dyn x) {
  const Dyn converted = {.decimal = (double)x.whole};
  const int64_t mask = -(int64_t)x.is_decimal;
  return (Dyn){.whole = (x.whole & mask) | (converted.whole & ~mask)}.decimal;
}

// Once the sum is a decimal it stays one, and so can stay in its register.
static double SumOfDoubled(const Dyn* values) {
  int i = 0;
  int64_t whole = 0;
  for (; i < kCount && !values[i].is_decimal; ++i) whole += values[i].whole * 2;
  double sum = whole;
  for (; i < kCount; ++i) sum += AsDecimal(values[i]) * 2;
  return sum;
}

static double CountBelowFirst(const Dyn* values) {
  const double first = AsDecimal(values[0]);
  int64_t count = 0;
  for (int i = 0; i < kCount; ++i) count += AsDecimal(values[i]) < first;
  return count;
}

static double SumWholes(void) { return SumOfDoubled(wholes); }
static double SumDecimals(void) { return SumOfDoubled(decimals); }
static double SumMixed(void) { return SumOfDoubled(mixed); }
static double CountDecimals(void) { return CountBelowFirst(decimals); }
static double CountMixed(void) { return CountBelowFirst(mixed); }

// It looks at no tag, and goes to the end without a branch.
static double Search(void) {
  int64_t found = 0;
  for (int i = 0; i < kCount; ++i) found |= mixed[i].whole == -1;
  return found;
}

static double ReadFirstMembers(void) {
  int64_t total = 0;
  for (int i = 0; i < kCount; ++i) {
    if (records[i]->kind == 1 && records[i]->first_child->key == 1)
      total += records[i]->first_child->integer;
  }
  return total;
}

static double WalkToSecondMembers(void) {
  int64_t total = 0;
  for (const Node* record = records[0]; record != NULL; record = record->next_sibling)
    total += record->first_child->next_sibling->text;
  return total;
}

// It makes no list of them.
static double ReadKeys(void) {
  int64_t total = 0;
  for (int i = 0; i < kCount; ++i) {
    for (const Node* member = records[i]->first_child; member; member = member->next_sibling)
      total += member->key;
    for (const Node* tag = records[i]->last_child->first_child; tag; tag = tag->next_sibling)
      ++total;
  }
  return total;
}

// An object of four members, the last an array of two.
static void LinkRecord(Node* record, Node* next) {
  record[0] = (Node){.kind = 1, .first_child = record + 1, .last_child = record + 4};
  record[0].next_sibling = next;
  for (int i = 1; i < kNodesPerRecord; ++i) {
    record[i] = (Node){.key = i, .integer = i};
    if (i != 4 && i != 6) record[i].next_sibling = record + i + 1;
  }
  record[4].first_child = record + 5;
}

static void Measure(const char* name, double (*volatile work)(void)) {
  double best = 1e9;
  for (int round = 0; round < 50; ++round) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    work();
    clock_gettime(CLOCK_MONOTONIC, &end);
    const double ms = (end.tv_sec - start.tv_sec) * 1e3 + (end.tv_nsec - start.tv_nsec) / 1e6;
    if (ms < best) best = ms;
  }
  printf("%-32s%9.3f ms\n", name, best);
}

int main(void) {
  int64_t seed = 1;
  for (int i = 0; i < kCount; ++i) {
    seed = seed * 48271 % 2147483647;
    const int64_t x = seed % 1000000;
    wholes[i] = (Dyn){0, .whole = x};
    decimals[i] = (Dyn){1, .decimal = x / 8.0};
    mixed[i] = x % 2 ? decimals[i] : wholes[i];
    records[i] = &nodes[i * kNodesPerRecord];
    LinkRecord(records[i], i + 1 < kCount ? records[i] + kNodesPerRecord : NULL);
  }
  Measure("dyn + *, ints", SumWholes);
  Measure("dyn + *, decimals", SumDecimals);
  Measure("dyn + *, both at random", SumMixed);
  Measure("dyn <, decimals", CountDecimals);
  Measure("dyn <, both at random", CountMixed);
  Measure("Vec.indexOf", Search);
  Measure("json getAt, get", ReadFirstMembers);
  Measure("json for in, get", WalkToSecondMembers);
  Measure("json keys, size", ReadKeys);
}
