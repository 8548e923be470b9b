// The sweep's walks of a JSON tree in plain C, over nodes with the public fields that the language
// asks for. It fetches ahead, and checks nothing. Build it with -O3 -march=native.

#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
  kCount = 100000,
  kNodesPerRecord = 7,
  kNodesAhead = 24 * kNodesPerRecord,
  kListWords = 1 << 17
};

typedef struct Node {
  int64_t header, number, integer, text, key;
  struct Node *next_sibling, *first_child, *last_child;
  int64_t kind;
} Node;

Node nodes[kCount * kNodesPerRecord + kNodesAhead], *records[kCount];

static const Node* Reached(const Node* node) {
  __builtin_prefetch(&node[kNodesAhead].next_sibling);
  return node;
}

static int64_t ReadFirstMembers(void) {
  int64_t total = 0;
  for (int i = 0; i < kCount; ++i) total += Reached(Reached(records[i])->first_child)->integer;
  return total;
}

static int64_t WalkToSecondMembers(void) {
  int64_t total = 0;
  for (const Node* record = records[0]; record != NULL; record = Reached(record)->next_sibling)
    total += Reached(Reached(record->first_child)->next_sibling)->text;
  return total;
}

// Each list of keys is a header, a length and the keys, in a megabyte that is used over and over.
static int64_t ListKeysAndFindLast(void) {
  static volatile int64_t lists[kListWords + 8];
  int64_t total = 0;
  for (int i = 0, at = 0; i < kCount; ++i, at = (at + 6) % kListWords) {
    int length = 0;
    const Node* each = Reached(records[i])->first_child;
    for (; each != NULL; each = each->next_sibling) lists[at + 2 + length++] = Reached(each)->key;
    lists[at] = lists[at + 1] = length;
    for (each = records[i]->first_child; each->key != 4;) each = each->next_sibling;
    total += length + each->kind;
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

static void Measure(const char* name, int64_t (*volatile work)(void)) {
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
  for (int i = 0; i < kCount; ++i) {
    records[i] = &nodes[i * kNodesPerRecord];
    LinkRecord(records[i], i + 1 < kCount ? records[i] + kNodesPerRecord : NULL);
  }
  Measure("json getAt, get", ReadFirstMembers);
  Measure("json for in, get", WalkToSecondMembers);
  Measure("json keys, size", ListKeysAndFindLast);
}
