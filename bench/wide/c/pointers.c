// A freestanding program that is built for 32-bit and 64-bit memories: LZ4 round trips, a search tree,
// a sort and a matrix product. WASI preview 1 takes 32-bit addresses in both builds.
#include <stddef.h>
#include <stdint.h>

#define LZ4_FREESTANDING 1
#define LZ4_memcpy __builtin_memcpy
#define LZ4_memmove __builtin_memmove
#define LZ4_memset __builtin_memset
#define __x86_64__  // makes LZ4 hash and compare 64-bit words in both builds
#include <lz4.c>

#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) int name
#define ADDRESS(pointer) ((uint32_t)(uintptr_t)(pointer))
WASI(args_get)(uint32_t argv, uint32_t text);
WASI(fd_write)(int fd, uint32_t vectors, int count, uint32_t written);

enum { TEXT = 1 << 19, KEYS = 1 << 13, N = 128 };
static char text[TEXT], packed[LZ4_COMPRESSBOUND(TEXT)];
static uint32_t keys[KEYS], state = 1;
static double a[N][N], product[N][N];
static struct node { struct node *child[2]; uint32_t key; } nodes[KEYS];

static uint32_t next_random(void) { return (state = state * 1664525 + 1013904223) >> 8; }

static uint32_t round_trip(void) {
  static LZ4_stream_t stream;
  int size = LZ4_compress_fast_extState(&stream, text, packed, TEXT, sizeof packed, 1);
  return size + LZ4_decompress_safe(packed, text, size, TEXT);
}

static uint32_t fill_tree(void) {
  struct node *root = NULL;
  uint32_t steps = 0;
  for (size_t i = 0; i < KEYS; i++) {
    struct node **link = &root;
    nodes[i] = (struct node){.key = keys[i] = next_random()};
    for (; *link; steps++) link = &(*link)->child[keys[i] > (*link)->key];
    *link = &nodes[i];
  }
  return steps;
}

static void sort(uint32_t *first, uint32_t *end) {
  while (end - first > 1) {
    uint32_t pivot = end[-1], *split = first;
    for (uint32_t *at = first; at < end; at++) {
      uint32_t key = *at;
      *at = *split, *split = key;
      split += key <= pivot;
    }
    sort(first, split - 1);
    first = split;
  }
}

static uint32_t square(void) {
  for (size_t i = 0; i < N; i++)
    for (size_t k = 0; k < N; k++)
      for (size_t j = 0; j < N; j++) product[i][j] += a[i][k] * a[k][j];
  return product[keys[0] % N][keys[1] % N];
}

void _start(void) {
  static uint32_t argv[2], digest, vector[2];
  static char arguments[256];
  int rounds = 0;
  args_get(ADDRESS(argv), ADDRESS(arguments));
  for (char *digit = (char *)(uintptr_t)argv[1]; *digit; digit++) rounds = 10 * rounds + *digit - '0';
  for (size_t i = 0; i < TEXT; i++) text[i] = 'a' + __builtin_ctz(next_random() >> 8 | 1 << 15);
  for (size_t i = 0; i < N * N; i++) a[i / N][i % N] = next_random() % 8 / 8.0;
  for (; rounds > 0; rounds--) {
    digest = 31 * digest + round_trip() + fill_tree();
    sort(keys, keys + KEYS);
    digest += keys[KEYS / 2] + square();
  }
  vector[0] = ADDRESS(&digest), vector[1] = sizeof digest;
  fd_write(1, ADDRESS(vector), 1, ADDRESS(argv));
}
