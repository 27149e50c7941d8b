// Plain loops over pixels and samples, which the compiler vectorizes.
#include "workload.h"

enum { WIDTH = 512, PIXELS = WIDTH * 128, TAPS = 12 };
static uint8_t red[PIXELS], green[PIXELS], blue[PIXELS], gray[PIXELS];
static float samples[PIXELS + TAPS], taps[TAPS], filtered[PIXELS];
static int16_t audio[PIXELS];

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static void process_image(int alpha) {
  for (int i = 0; i < PIXELS; i++) gray[i] = (77 * red[i] + 150 * green[i] + 29 * blue[i]) >> 8;
  for (int i = WIDTH; i < PIXELS - WIDTH; i++)
    red[i] = clamp(5 * gray[i] - gray[i - 1] - gray[i + 1] - gray[i - WIDTH] - gray[i + WIDTH], 0, 255);
  for (int i = 0; i < PIXELS; i++) green[i] = (red[i] * alpha + blue[i] * (256 - alpha)) >> 8;
}

static uint32_t process_audio(float gain) {
  for (int i = 0; i < PIXELS; i++) {
    float sum = 0;
    for (int k = 0; k < TAPS; k++) sum += samples[i + k] * taps[k];
    filtered[i] = sum;
  }
  for (int i = 0; i < PIXELS; i++) audio[i] = clamp((int)(filtered[i] * gain), -32768, 32767);
  uint32_t energy = 0;
  int peak = 0;
  for (int i = 0; i < PIXELS; i++) energy += audio[i] * audio[i], peak = audio[i] > peak ? audio[i] : peak;
  return energy + peak;
}

int main(int argc, char **argv) {
  for (int i = 0; i < PIXELS; i++) red[i] = next_random(), blue[i] = next_random(), samples[i] = random_fraction() - 0.5;
  for (int k = 0; k < TAPS; k++) taps[k] = random_fraction();
  uint32_t total = 0;
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    process_image(round & 255);
    total += process_audio(20000 + round);
  }
  printf("%08x\n", total);
  print_digest("image", green, sizeof green);
}
