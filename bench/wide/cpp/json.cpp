// nlohmann/json: parses a document, copies and edits it, and prints it.
#include <nlohmann/json.hpp>

#include "workload.h"

int main(int argc, char **argv) {
  size_t size;
  const char *text = read_input(&size);
  std::string printed;
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    auto document = nlohmann::json::parse(text, text + size), edited = document;
    for (auto &record : edited) record["score"] = record["score"].get<double>() * round;
    printed = edited.dump(1);
    printf("%zu %d\n", printed.size(), edited == document);
  }
  print_digest("printed", printed.data(), printed.size());
}
