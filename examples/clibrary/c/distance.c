// An ordinary C library: nothing here knows about WebAssembly.
#include <stdlib.h>

static inline int differs(const char *a, const char *b) {
  return *a != *b;
}

static int least(int a, int b) { return a < b ? a : b; }

// distance counts the edits that turn one run of bytes into another, or returns -1 for lack of memory.
int distance(const char *a, int a_size, const char *b, int b_size) {
  int *row = calloc((size_t)b_size + 1, sizeof *row);
  if (!row) return -1;
  for (int j = 0; j <= b_size; j++) row[j] = j;
  for (int i = 0; i < a_size; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < b_size; j++) {
      int above = row[j + 1];
      row[j + 1] = least(diagonal + differs(a + i, b + j), least(above, row[j]) + 1);
      diagonal = above;
    }
  }
  int edits = row[b_size];
  free(row);
  return edits;
}
