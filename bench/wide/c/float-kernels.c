// Dense floating-point kernels: a matrix product, LU, a stencil, an FFT and gravitating bodies.
#include <math.h>

#include "workload.h"

enum { N = 180, POINTS = 1 << 14, BODIES = 256 };
static double a[N][N], b[N][N], c[N][N], re[POINTS], im[POINTS];
static struct { double position[3], velocity[3]; } bodies[BODIES];

static void multiply(void) {
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++) c[i][j] += a[i][k] * b[k][j];
}

static void factor(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      double rest = c[i][j] + (i == j ? N * N : 0);
      for (int k = 0; k < i && k < j; k++) rest -= c[i][k] * c[k][j];
      c[i][j] = j < i ? rest / c[j][j] : rest;
    }
}

static void smooth(double to[N][N], double from[N][N]) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = 0.2 * (from[i][j] + from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

// transform leaves its output in bit-reversed order, scaled to keep its energy.
static void transform(void) {
  for (int half = POINTS / 2; half > 0; half /= 2) {
    double step_re = cos(M_PI / half), step_im = -sin(M_PI / half);
    for (int start = 0; start < POINTS; start += 2 * half) {
      double w_re = M_SQRT1_2, w_im = 0;
      for (int i = start; i < start + half; i++) {
        double d_re = re[i] - re[i + half], d_im = im[i] - im[i + half], turned = w_re * step_re - w_im * step_im;
        re[i] = (re[i] + re[i + half]) * M_SQRT1_2;
        im[i] = (im[i] + im[i + half]) * M_SQRT1_2;
        re[i + half] = d_re * w_re - d_im * w_im;
        im[i + half] = d_re * w_im + d_im * w_re;
        w_im = w_re * step_im + w_im * step_re;
        w_re = turned;
      }
    }
  }
}

static void gravitate(void) {
  for (int i = 0; i < BODIES; i++) {
    for (int j = i + 1; j < BODIES; j++) {
      double offset[3], square = 0.01;
      for (int k = 0; k < 3; k++) offset[k] = bodies[j].position[k] - bodies[i].position[k], square += offset[k] * offset[k];
      double pull = 1e-4 / (square * sqrt(square));
      for (int k = 0; k < 3; k++) bodies[i].velocity[k] += offset[k] * pull, bodies[j].velocity[k] -= offset[k] * pull;
    }
    for (int k = 0; k < 3; k++) bodies[i].position[k] += 0.01 * bodies[i].velocity[k];
  }
}

int main(int argc, char **argv) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = random_fraction(), b[i / N][i % N] = random_fraction();
  for (int i = 0; i < POINTS; i++) re[i] = random_fraction();
  for (int i = 0; i < 3 * BODIES; i++) bodies[i / 3].position[i % 3] = random_fraction();
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    multiply();
    factor();
    for (int i = 0; i < 30; i++) smooth(a, b), smooth(b, a);
    for (int i = 0; i < 8; i++) transform();
    for (int i = 0; i < 12; i++) gravitate();
  }
  print_digest("matrix", c, sizeof c);
  print_digest("spectrum", re, sizeof re);
  print_digest("bodies", bodies, sizeof bodies);
}
