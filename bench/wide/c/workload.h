// What the C and C++ programs share. Each takes a number of rounds and prints digests of its results.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE_NAME__, __LINE__, #condition), exit(1)))

static inline int read_rounds(int argc, char **argv) {
  REQUIRE(argc == 2);
  return atoi(argv[1]);
}

static inline uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

static inline double random_fraction(void) { return next_random() / 2147483648.0; }

static inline void print_digest(const char *label, const void *data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const uint8_t *)data)[i];
  printf("%s %zu %08x\n", label, size, hash);
}

enum { INPUT_LIMIT = 4 << 20 };

static inline char *read_input(size_t *size) {
  char *input = (char *)malloc(INPUT_LIMIT);
  *size = fread(input, 1, INPUT_LIMIT, stdin);
  REQUIRE(*size > 0 && *size < INPUT_LIMIT);
  return input;
}
