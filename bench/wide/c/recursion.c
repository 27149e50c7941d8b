// Small recursive functions, where calls are most of the work.
#include "workload.h"

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int takeuchi(int x, int y, int z) {
  return y < x ? takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y)) : z;
}

static int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }

static int queens(unsigned open, unsigned left, unsigned right) {
  int count = open == 0;
  for (unsigned safe = open & ~left & ~right; safe; safe &= safe - 1) {
    unsigned column = safe & -safe;
    count += queens(open ^ column, (left | column) << 1, (right | column) >> 1);
  }
  return count;
}

static int negamax(uint32_t position, int depth, int alpha, int beta) {
  if (depth == 0) return (int)(position >> 20) - 2048;
  for (uint32_t move = 1; move <= 7 && alpha < beta; move++) {
    int score = -negamax((position ^ position >> 13) * 2654435761u + move * 0x3779b1u * position, depth - 1, -beta, -alpha);
    if (score > alpha) alpha = score;
  }
  return alpha;
}

int main(int argc, char **argv) {
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    int odd = round & 1;
    printf("%d %d %d %d %d\n", fibonacci(30 + odd), takeuchi(24 + odd, 16, 8), ackermann(3, 7 + odd),
           queens((1024 << odd) - 1, 0, 0), negamax(round * 77777 + 1, 9, -9999, 9999));
  }
}
