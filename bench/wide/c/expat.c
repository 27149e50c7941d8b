// Expat: parses an XML document with namespaces and counts what it holds.
#include <expat.h>

#include "workload.h"

static unsigned elements, attribute_bytes, text_bytes;

static void on_start(void *user, const char *name, const char **attributes) {
  elements++;
  for (; *attributes; attributes++) attribute_bytes += strlen(*attributes);
}

static void on_text(void *user, const char *text, int size) { text_bytes += size; }

int main(int argc, char **argv) {
  size_t size;
  char *document = read_input(&size);
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    XML_Parser parser = XML_ParserCreateNS(NULL, ' ');
    XML_SetHashSalt(parser, 1);
    XML_SetStartElementHandler(parser, on_start);
    XML_SetCharacterDataHandler(parser, on_text);
    REQUIRE(XML_Parse(parser, document, size, 1) == XML_STATUS_OK);
    XML_ParserFree(parser);
  }
  printf("%u %u %u\n", elements, attribute_bytes, text_bytes);
}
