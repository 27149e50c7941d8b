// Kernels written with SIMD intrinsics: Mandelbrot, a dot product, motion search, hexadecimal and byte scanning.
#include <wasm_simd128.h>

#include "workload.h"

enum { SIZE = 1 << 16, SIDE = 128 };
static uint8_t bytes[SIZE + 64], hexadecimal[2 * SIZE];

static int sum_lanes(v128_t v) {
  v = wasm_i32x4_add(v, wasm_i32x4_shuffle(v, v, 2, 3, 0, 1));
  return wasm_i32x4_extract_lane(v, 0) + wasm_i32x4_extract_lane(v, 1);
}

static int mandelbrot(float step) {
  v128_t counts = wasm_i32x4_splat(0);
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column += 4) {
      __f32x4 cx = ((__f32x4){0, 1, 2, 3} + (float)column) * step - 2, x = cx;
      __f32x4 cy = (__f32x4)wasm_f32x4_splat(row * step - 1), y = cy;
      for (int i = 0; i < 100; i++) {
        v128_t inside = wasm_f32x4_lt((v128_t)(x * x + y * y), wasm_f32x4_splat(4));
        if (!wasm_v128_any_true(inside)) break;
        counts = wasm_i32x4_sub(counts, inside);
        __f32x4 next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next;
      }
    }
  return sum_lanes(counts);
}

static int dot_product(int shift) {
  v128_t sum = wasm_i32x4_splat(0);
  for (int i = 0; i < SIZE; i += 8)
    sum = wasm_i32x4_add(sum, wasm_i32x4_dot_i16x8(wasm_i16x8_load8x8(bytes + i), wasm_u16x8_load8x8(bytes + i + shift)));
  return sum_lanes(wasm_u32x4_shr(sum, 4));
}

static int absolute_difference(int shift) {
  v128_t sum = wasm_i32x4_splat(0);
  for (int i = 0; i < SIZE; i += 16) {
    v128_t a = wasm_v128_load(bytes + i), b = wasm_v128_load(bytes + i + shift);
    v128_t distance = wasm_v128_or(wasm_u8x16_sub_sat(a, b), wasm_u8x16_sub_sat(b, a));
    sum = wasm_i32x4_add(sum, wasm_u32x4_extadd_pairwise_u16x8(wasm_u16x8_extadd_pairwise_u8x16(distance)));
  }
  return sum_lanes(sum);
}

static void encode(int shift) {
  v128_t digits = wasm_v128_load("0123456789abcdef");
  for (int i = 0; i < SIZE; i += 16) {
    v128_t v = wasm_v128_load(bytes + i + shift);
    v128_t high = wasm_i8x16_swizzle(digits, wasm_u8x16_shr(v, 4));
    v128_t low = wasm_i8x16_swizzle(digits, wasm_v128_and(v, wasm_i8x16_splat(15)));
    wasm_v128_store(hexadecimal + 2 * i, wasm_i8x16_shuffle(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
    wasm_v128_store(hexadecimal + 2 * i + 16,
                    wasm_i8x16_shuffle(high, low, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
  }
}

static int count_letters(void) {
  int count = 0;
  for (int i = 0; i < 2 * SIZE; i += 16)
    count += __builtin_popcount(wasm_i8x16_bitmask(wasm_u8x16_gt(wasm_v128_load(hexadecimal + i), wasm_i8x16_splat('9'))));
  return count;
}

int main(int argc, char **argv) {
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = next_random();
  uint32_t total = 0;
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    total += mandelbrot(0.02f + round % 8 * 1e-4f);
    for (int shift = 0; shift < 64; shift++) {
      encode(shift);
      total = total * 31 + dot_product(shift) + absolute_difference(shift) + count_letters();
    }
  }
  printf("%08x\n", total);
}
