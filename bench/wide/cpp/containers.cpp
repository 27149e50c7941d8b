// libc++'s containers and algorithms: word counts, an ordered index, sorting and shortest paths.
#include <algorithm>
#include <map>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

#include "workload.h"

static size_t indexWords(std::string_view text) {
  std::unordered_map<std::string, int> counts;
  std::map<std::string, std::vector<size_t>> places;
  for (size_t start = 0, end; (end = text.find_first_of(" \n", start)) != text.npos; start = end + 1) {
    std::string word(text.substr(start, end - start));
    if (++counts[word] < 20) places[word].push_back(start);
  }
  std::vector<std::pair<int, std::string>> ranking;
  for (auto &[word, count] : counts) ranking.emplace_back(-count, word);
  std::sort(ranking.begin(), ranking.end());
  return places[ranking[100].second].back() + places.size();
}

static unsigned farthestDistance(unsigned nodes) {
  using Step = std::pair<unsigned, unsigned>;  // a distance and a node
  std::vector<std::vector<Step>> edges(nodes);
  for (auto &out : edges)
    for (int i = 0; i < 5; i++) out.push_back({next_random() % 100, next_random() % nodes});
  std::vector<bool> reached(nodes);
  std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
  unsigned farthest = 0;
  for (frontier.push({0, 0}); !frontier.empty();) {
    auto [distance, node] = frontier.top();
    frontier.pop();
    if (reached[node]) continue;
    reached[node] = true, farthest = distance;
    for (auto [length, next] : edges[node]) frontier.push({distance + length, next});
  }
  return farthest;
}

int main(int argc, char **argv) {
  size_t size;
  char *text = read_input(&size);
  for (int round = read_rounds(argc, argv); round > 0; round--) printf("%zu %u\n", indexWords({text, size}), farthestDistance(20000));
}
