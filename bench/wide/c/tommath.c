// LibTomMath: modular exponentiation, products, square roots and division of large integers.
#include <tommath.h>

#include "workload.h"

#define OK(call) REQUIRE((call) == MP_OKAY)

static void randomize(mp_int *n, int bits) {
  mp_set(n, 1);
  for (; bits > 0; bits -= 16) {
    OK(mp_mul_2d(n, 16, n));
    OK(mp_add_d(n, (next_random() & 0xffff) | 1, n));
  }
}

int main(int argc, char **argv) {
  mp_int base, exponent, modulus, result, large;
  OK(mp_init_multi(&base, &exponent, &modulus, &result, &large, NULL));
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    randomize(&base, 2000);
    randomize(&exponent, 2048);
    randomize(&modulus, 2048);
    OK(mp_exptmod(&base, &exponent, &modulus, &result));
    OK(mp_expt_u32(&result, 12, &large));
    OK(mp_sqrt(&large, &result));
    OK(mp_gcd(&result, &modulus, &base));
    OK(mp_mod(&large, &exponent, &result));
    printf("%08x %08x\n", mp_get_mag_u32(&result), mp_get_mag_u32(&base));
  }
}
