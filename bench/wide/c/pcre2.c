// PCRE2's backtracking matcher: counts the matches of several patterns in a text.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "workload.h"

static const char *patterns[] = {
    "[\\w.]+@[\\w.]+\\.\\w+", "\\b(\\w+) \\1\\b", "(?i)\\b(?:sta|tre|mon)[a-z]*?(?:ing|er)\\b",
    "(\\d{1,3})\\.(\\d+)",    "(?m)^[A-Z].*?,",   "\\((?:[^()]++|(?R))*\\)",
};

static int count_matches(const char *pattern, PCRE2_SPTR text, size_t size) {
  int error, count = 0;
  size_t offset;
  pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
  REQUIRE(code);
  pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
  for (offset = 0; pcre2_match(code, text, size, offset, 0, match, NULL) > 0; count++)
    offset = pcre2_get_ovector_pointer(match)[1];
  pcre2_match_data_free(match);
  pcre2_code_free(code);
  return count;
}

int main(int argc, char **argv) {
  size_t size;
  PCRE2_SPTR text = (PCRE2_SPTR)read_input(&size);
  for (int round = read_rounds(argc, argv); round > 0; round--)
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) printf("%d\n", count_matches(patterns[i], text, size));
}
