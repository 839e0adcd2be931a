#include "features/graph_signals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "features/propagated.hpp"
#include "search/neighbours.hpp"

namespace graphkeel {
namespace {

Csr carrying_links(const GraphData& graph, std::span<const float> link_weights) {
  const Csr all = adjacency(graph, link_weights);
  return all.filtered([&](Pair, Index at) { return all.values[at] != 0; });
}

constexpr Index kNearest = 10;

/// The largest values, descending. For so few, insertion without branches beats best_of().
std::array<float, kNearest> nearest(std::span<const float> cosines) {
  std::array<float, kNearest> best;
  best.fill(kExcluded);
  for (float cosine : cosines) {
    if (!(cosine > best.back())) continue;
    for (Index k = kNearest - 1; k > 0; --k)
      best[k] = std::max(best[k], std::min(best[k - 1], cosine));
    best[0] = std::max(best[0], cosine);
  }
  return best;
}

/// Measured against the first `settled` rows, or an even sample of them in a large graph.
std::vector<float> local_density(ConstView unit, Id settled, const Context& context) {
  constexpr Index kMaxProducts = 1 << 22;
  std::vector<Id> landmarks;
  const Index stride = chunk_count(settled, std::max<Index>(kMaxProducts / settled, 256));
  for (Index node = 0; node < settled; node += stride) landmarks.push_back(static_cast<Id>(node));
  const Matrix sample = gather_rows(unit, landmarks);
  std::vector<float> means(unit.rows);
  for_score_rows(all_ids(unit.rows), sample.rows(), inner_products(unit, sample, context), context,
                 [&](Index node, std::span<float> cosines) {
                   if (node < settled && node % stride == 0) cosines[node / stride] = kExcluded;
                   for (float near : nearest(cosines)) {
                     if (near > kExcluded) means[node] += near / kNearest;
                   }
                 });
  return means;
}

}  // namespace

GraphSignals::GraphSignals(const GraphData& graph, std::span<const float> link_weights,
                           CodedAttributes coded, const Embedded& embedded,
                           const SignalConfig& config, const Context& context)
    : embeddings(embedded.unit),
      paths(carrying_links(graph, link_weights), config.paths),
      attributes(std::move(coded)),
      spread(attributes.sparse.cols == 0
                 ? Matrix(graph.size(), 0)
                 : spread_inputs(attributes,
                                 normalised_adjacency(graph, link_weights, config.settled),
                                 config.spread_columns, context)),
      nodes(graph.size()) {
  const std::vector<float> density = embeddings.rows > 0
                                         ? local_density(embeddings, config.settled, context)
                                         : std::vector<float>();
  for (Id i = 0; i < graph.size(); ++i) {
    NodeSignals& own = nodes[i];
    own.log_degree = std::log1p(static_cast<float>(paths.neighbours().count(i)));

    own.is_new = i >= config.settled;
    if (embeddings.rows > 0) {
      own.popularity = embedded.popularity[i];
      own.local_density = density[i];
    }
    for (const auto field :
         {&NodeSignals::popularity, &NodeSignals::log_degree, &NodeSignals::local_density})
      average.*field += (own.*field - average.*field) / static_cast<float>(i + 1);
  }
}

}  // namespace graphkeel
