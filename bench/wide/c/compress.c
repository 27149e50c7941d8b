// Round trips through the compression library that the build selects, at each of its levels below.
#include "workload.h"

#if defined USE_ZLIB
#include <zlib.h>
static const int levels[] = {1, 6};
static size_t pack(char *to, char *from, size_t size, int level) {
  uLongf written = INPUT_LIMIT;
  REQUIRE(compress2((Bytef *)to, &written, (Bytef *)from, size, level) == Z_OK);
  return written;
}
static size_t unpack(char *to, char *from, size_t size) {
  uLongf written = INPUT_LIMIT;
  REQUIRE(uncompress((Bytef *)to, &written, (Bytef *)from, size) == Z_OK);
  return written;
}
#elif defined USE_LZ4
#include <lz4hc.h>
static const int levels[] = {0, 0, 0, 4};
static size_t pack(char *to, char *from, size_t size, int level) {
  return level ? LZ4_compress_HC(from, to, size, INPUT_LIMIT, level) : LZ4_compress_default(from, to, size, INPUT_LIMIT);
}
static size_t unpack(char *to, char *from, size_t size) { return LZ4_decompress_safe(from, to, size, INPUT_LIMIT); }
#elif defined USE_ZSTD
#include <zstd.h>
static const int levels[] = {1, 3, 7};
static size_t pack(char *to, char *from, size_t size, int level) { return ZSTD_compress(to, INPUT_LIMIT, from, size, level); }
static size_t unpack(char *to, char *from, size_t size) { return ZSTD_decompress(to, INPUT_LIMIT, from, size); }
#elif defined USE_BZIP2
#include <bzlib.h>
static const int levels[] = {5};
void bz_internal_error(int code) { exit(code); }
static size_t pack(char *to, char *from, size_t size, int level) {
  unsigned written = INPUT_LIMIT;
  REQUIRE(BZ2_bzBuffToBuffCompress(to, &written, from, size, level, 0, 0) == BZ_OK);
  return written;
}
static size_t unpack(char *to, char *from, size_t size) {
  unsigned written = INPUT_LIMIT;
  REQUIRE(BZ2_bzBuffToBuffDecompress(to, &written, from, size, 0, 0) == BZ_OK);
  return written;
}
#endif

int main(int argc, char **argv) {
  size_t size, packed_size = 0;
  char *input = read_input(&size), *packed = malloc(INPUT_LIMIT), *restored = malloc(INPUT_LIMIT);
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
      packed_size = pack(packed, input, size, levels[i]);
      REQUIRE(unpack(restored, packed, packed_size) == size);
      printf("%zu\n", packed_size);
    }
  }
  REQUIRE(memcmp(input, restored, size) == 0);
  print_digest("packed", packed, packed_size);
}
