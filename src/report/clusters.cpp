#include "report/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/numbers.hpp"
#include "learn/search/k_means.hpp"

namespace graphkeel {
namespace {

/// Those of its columns of text, or else of its name. Each is there once.
std::vector<std::string> node_words(const GraphData& graph, Id node) {
  std::vector<std::string> words;
  for (Id attribute : graph.attributes.values->row(node)) {
    const std::string_view term = graph.attributes.names[attribute];
    if (graph.attributes.kinds[attribute] == AttributeKind::word) words.emplace_back(word_of(term));
  }
  if (words.empty()) words = words_of(graph.titles.of(node));
  std::erase_if(words, [](const std::string& word) {
    return word.size() < 3 || is_digits(word) || is_stop_word(word);
  });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

/// For each cluster, up to three. A word's share there must be well above its share elsewhere.
std::vector<std::vector<std::string>> typical_words(const GraphData& graph,
                                                    std::span<const Id> nodes,
                                                    std::span<const Id> cluster, Index clusters) {
  constexpr double kLeastLift = 2;
  constexpr Index kShown = 3;
  std::map<std::string, Array<double>> holders;  // in each cluster, and last in all
  Array<double> sizes(clusters + 1);             // likewise, of the nodes that have words
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const std::vector<std::string> words = node_words(graph, nodes[k]);
    for (const Index group : {Index{cluster[k]}, clusters}) {
      sizes[group] += words.empty() ? 0 : 1;
      for (const std::string& word : words)
        ++holders.try_emplace(word, clusters + 1).first->second[group];
    }
  }
  std::vector<std::vector<std::string>> typical(clusters);
  for (Index c = 0; c < clusters; ++c) {
    std::vector<std::pair<double, std::string>> ranked;
    for (const auto& [word, counts] : holders) {
      if (counts[c] < 2) continue;
      const double share = counts[c] / sizes[c];
      const double lift = share * (sizes.back() - sizes[c] + 1) / (counts.back() - counts[c] + 1);
      if (lift >= kLeastLift) ranked.emplace_back(-share * std::log(lift) * std::log(lift), word);
    }
    std::ranges::sort(ranked);
    for (Index k = 0; k < std::min(kShown, std::ssize(ranked)); ++k)
      typical[c].push_back(ranked[k].second);
  }
  return typical;
}

}  // namespace

Colouring cluster_colouring(const GraphView& graph, const NodeMap& map, Id type, std::uint64_t seed,
                            const Context& context) {
  const Array<Id> places = map.places_of_type(graph, type);
  const Array<Id> nodes = picked(map.nodes, places);
  const Index clusters =
      std::ssize(nodes) > 3000 ? 16 : std::clamp<Index>(std::ssize(nodes) / 10, 1, 8);
  const Array<Id> cluster =
      k_means(gather_rows(map.directions, places), clusters, seed, context, 3);
  std::vector<std::string> names(clusters);
  Array<Index> most(clusters, -1);
  Array<Id> of_place(map.size(), kNone);
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    of_place[places[k]] = cluster[k];
    if (graph.neighbours().count(nodes[k]) <= most[cluster[k]]) continue;
    most[cluster[k]] = graph.neighbours().count(nodes[k]);
    names[cluster[k]] = "around " + std::string(graph.title(nodes[k]));
  }
  const auto typical = typical_words(graph, nodes, cluster, clusters);
  for (Index c = 0; c < clusters; ++c) {
    if (!typical[c].empty()) names[c] = join(typical[c]);
  }
  Colouring colouring =
      Palette(names, of_place, map.places_in_square(1)).colouring("cluster", of_place);
  colouring.type = type;
  return colouring;
}

}  // namespace graphkeel
