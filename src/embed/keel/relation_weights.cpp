#include "embed/keel/relation_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/backend.hpp"
#include "embed/features/propagated.hpp"
#include "graph/hiding.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

struct RelationWeightConfig {
  Index min_holders = 40;    ///< labelled nodes; with fewer, the attributes are spread instead
  Index max_relations = 12;  ///< the largest; the others keep a weight of 1
  float factor = 4;          ///< of one move
  float widest = 64;         ///< no weight is more than this times 1, or less than 1 over it
  double lead = 2;           ///< standard errors, by which a move must gain
  Index max_links_for_two_rounds = 1'000'000;
};

constexpr Index kSignalColumns = 16;

/// What some nodes are known to be, less the mean of their type.
struct Signal {
  Array<Id> holders;
  Matrix values;  // n x kSignalColumns
};

Matrix random_signs(Index rows) {
  Matrix signs(rows, kSignalColumns);
  Random random(0, "relation signal");
  for (Index i = 0; i < rows; ++i) {
    for (Index k = 0; k < kSignalColumns; ++k)
      signs(i, k) = rows <= kSignalColumns ? static_cast<float>(i == k)
                                           : static_cast<float>(2 * random.below(2) - 1);
  }
  return signs;
}

Signal signal_of(const GraphData& graph, const AttributeCoding& coding, Index min_holders,
                 const Context& context) {
  Signal signal{labelled_nodes(graph.labels), Matrix(graph.size(), kSignalColumns)};
  if (std::ssize(signal.holders) >= min_holders) {
    make_cpu_backend(context)->sparse_product(
        {graph.labels.of_node.view(), random_signs(graph.labels.count()), signal.values});
  } else {
    signal.holders = all_ids(graph.size());
    std::erase_if(signal.holders, [&](Id node) { return !graph.attributes.describes(node); });
    if (!signal.holders.empty())
      coding.coded(graph.attributes)
          .multiply(random_signs(graph.attributes.count()), signal.values, context);
  }
  Matrix means(std::ssize(graph.schema.node_types), kSignalColumns);
  Array<float> counts(means.rows());
  for (Id node : signal.holders) {
    const NodeType type = graph.type_of(node);
    ++counts[type];
    for (Index k = 0; k < kSignalColumns; ++k)
      means(type, k) += (signal.values(node, k) - means(type, k)) / counts[type];
  }
  for (Id node : signal.holders) {
    for (Index k = 0; k < kSignalColumns; ++k)
      signal.values(node, k) -= means(graph.type_of(node), k);
  }
  Random(0, "relation folds").shuffle(signal.holders);
  return signal;
}

/// For each holder, the cosine of its own signal and what reaches it from the other half.
Array<double> agreements(const Signal& signal, const Csr& propagation, const Context& context) {
  constexpr int kHops = 4;
  const Index n = signal.values.rows();
  Matrix wave(n, 2 * kSignalColumns);
  Matrix next(n, 2 * kSignalColumns);
  const Index count = std::ssize(signal.holders);
  for (Index h = 0; h < count; ++h)
    std::copy_n(signal.values.row(signal.holders[h]), kSignalColumns,
                wave.row(signal.holders[h]) + h % 2 * kSignalColumns);
  Matrix heard(count, kSignalColumns);
  const auto backend = make_cpu_backend(context);
  for (int hop = 0; hop < kHops; ++hop) {
    backend->sparse_product({propagation.view(), wave, next});
    std::swap(wave, next);
    for (Index h = 0; h < count; ++h) {
      for (Index k = 0; k < kSignalColumns; ++k)
        heard(h, k) += wave(signal.holders[h], (1 - h % 2) * kSignalColumns + k);
    }
  }
  Array<double> cosines;
  for (Index h = 0; h < count; ++h) {
    const auto dot = [](const float* a, const float* b) {
      return std::inner_product(a, a + kSignalColumns, b, 0.0);
    };
    const float* own = signal.values.row(signal.holders[h]);
    cosines.push_back(dot(own, heard.row(h)) /
                      std::sqrt(dot(own, own) * dot(heard.row(h), heard.row(h)) + 1e-30));
  }
  return cosines;
}

}  // namespace

Array<float> learn_relation_weights(const GraphData& graph, std::span<const float> strengths,
                                    const AttributeCoding& coding, const Context& context) {
  const RelationWeightConfig config;
  Array<float> weights(graph.schema.relations.size(), 1);
  const Signal signal = signal_of(graph, coding, config.min_holders, context);
  if (std::ssize(signal.holders) < config.min_holders) return weights;
  Array<double> sizes(weights.size());
  for (Id row : graph.link_rows()) ++sizes[graph.links.relation(row)];
  const auto with_unit_mean = [&](Array<float> raw) {
    const double mean = std::inner_product(sizes.begin(), sizes.end(), raw.begin(), 0.0) /
                        static_cast<double>(graph.link_count());
    for (float& weight : raw) weight /= static_cast<float>(mean);
    return raw;
  };
  const auto judge = [&](const Array<float>& raw) {
    const Array<float> tried = with_unit_mean(raw);
    Array<float> carried(strengths.begin(), strengths.end());
    for (Index row = 0; row < graph.links.size(); ++row)
      carried[row] *= tried[graph.links.relation(row)];
    return agreements(signal, normalised_adjacency(graph, carried, graph.size()), context);
  };
  Array<double> best = judge(weights);
  const auto try_move = [&](Id relation, float factor) {
    Array<float> moved = weights;
    moved[relation] *= factor;
    if (std::max(moved[relation], 1 / moved[relation]) > config.widest) return false;
    Array<double> found = judge(moved);
    Array<double> gains(found.size());
    std::ranges::transform(found, best, gains.begin(), std::minus());
    if (const auto [gain, error] = mean_and_error(gains); gain <= config.lead * error + 1e-3)
      return false;
    weights = std::move(moved);
    best = std::move(found);
    return true;
  };

  Array<Id> order = all_ids(std::ssize(weights));
  std::ranges::stable_sort(order, std::greater(), [&](Id relation) { return sizes[relation]; });
  order.resize(std::min(std::ssize(order), config.max_relations));
  for (int round = graph.link_count() <= config.max_links_for_two_rounds ? 0 : 1; round < 2;
       ++round) {
    for (Id relation : order) {
      // Where much noise drowns the rest, one move gains too little to be seen.
      for (const float factor :
           {1 / config.factor, config.factor, 1 / (config.factor * config.factor),
            config.factor * config.factor}) {
        if (!try_move(relation, factor)) continue;
        while (try_move(relation, factor < 1 ? 1 / config.factor : config.factor)) {
        }
        break;
      }
    }
  }
  return with_unit_mean(weights);
}

}  // namespace graphkeel
