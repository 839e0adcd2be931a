#include "links/baselines/untrained.hpp"

#include <algorithm>

#include "core/lazy.hpp"
#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "embed/features/pair_features.hpp"
#include "embed/features/propagated.hpp"
#include "graph/attribute_coding.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

/// Each label's share of all labels.
Array<float> label_shares(const Labels& labels) {
  Array<float> shares(labels.count());
  for (Id label : labels.of_node.columns)
    shares[label] += 1 / static_cast<float>(labels.of_node.size());
  return shares;
}

/// Known labels passed along the links for ten rounds; the commonest label where none arrives.
Matrix propagated_labels(const GraphData& graph, const Csr& neighbours, const Context& context) {
  const Array<float> shares = label_shares(graph.labels);
  Matrix belief(graph.size(), graph.labels.count());
  for (Id i = 0; i < graph.size(); ++i) std::ranges::copy(shares, belief.row(i));
  for (int round = 0; round < 10; ++round) {
    for (Id i = 0; i < graph.size(); ++i) {
      if (graph.labels.of_node.count(i) > 0) std::fill_n(belief.row(i), belief.cols(), 0.0F);
      for (Id label : graph.labels.of_node.row(i)) belief(i, label) = 1;
    }
    belief = neighbour_means(neighbours, belief, 0, context);
  }
  for (Id i = 0; i < graph.size(); ++i) {
    if (neighbours.count(i) == 0) std::ranges::copy(shares, belief.row(i));
  }
  return belief;
}

/// Half the cosine with the mean row of each label, so that only the best label is ever chosen.
Matrix nearest_label_mean(const Labels& labels, ConstView rows, const Context& context) {
  const auto backend = make_cpu_backend(context);
  Matrix means(labels.count(), rows.cols);
  backend->sparse_product({labels.of_node.transposed().view(), rows, means});
  backend->unit_rows({means});
  Matrix closeness(rows.rows, labels.count());
  backend->gemm({rows, transpose(means), closeness, Write::replace, 0.5F});
  return closeness;
}

class Untrained final : public Predictor {
 public:
  Untrained(GraphPtr graph, bool spread, Index columns)
      : graph_(std::move(graph)), spread_(spread), columns_(columns) {
    mix_.weights[find_pair_feature(spread ? "spread_attributes" : "adamic_adar")] = 1;
  }

  const GraphView& graph() const override { return *graph_; }

  /// The spread attributes, or else where each node's own mark spreads to.
  ConstView embeddings() const override {
    const Context context;
    if (spread_) return features(context).signals().spread;
    return marks_.get([&] {
      Csr identity{.cols = graph_->size()};
      for (Id node = 0; node < graph_->size(); ++node) {
        identity.add(node, 1);
        identity.end_row();
      }
      return spread_inputs({std::move(identity)}, normalised_adjacency(*graph_, {}, graph_->size()),
                           std::min<Index>(columns_, 512), context);
    });
  }

  Array<float> link_scores(std::span<const Pair> pairs, float,
                           const Context& context) const override {
    return features(context).scores(pairs, mix_, context);
  }

  void link_rows(std::span<const Id> sources, float, View scores,
                 const Context& context) const override {
    features(context).score_rows(sources, mix_, scores, context);
  }

  FactorisedScore link_factors(float, const Context& context) const override {
    return features(context).factors(mix_, context);
  }

  Array<float> attribute_scores(std::span<const Pair> cells,
                                const Context& context) const override {
    const Csr& neighbours = graph_->neighbours();
    const Csr& values = *graph_->attributes.values;
    const Array<float>& overall = column_means();
    Array<float> scores(cells.size());
    context.for_each(std::ssize(cells), 64, [&](Index c) {
      const Id attribute = cells[c].second;
      const bool numeric = graph_->attributes.is_numeric(attribute);
      float sum = kOverallWeight * overall[attribute];
      float count = kOverallWeight;
      for (Id other : neighbours.row(cells[c].first)) {
        const auto row = values.row(other);
        const auto found = std::ranges::lower_bound(row, attribute);
        const bool has = found != row.end() && *found == attribute;
        if (has) sum += numeric ? values.row_values(other)[found - row.begin()] : 1;
        if (has || !numeric) ++count;
      }
      scores[c] = sum / count;
    });
    return scores;
  }

  Matrix label_probabilities(const Context& context) const override {
    return spread_ ? nearest_label_mean(graph_->labels, features(context).signals().spread, context)
                   : propagated_labels(*graph_, graph_->neighbours(), context);
  }

  bool reads_paths() const override { return true; }

  bool audits() const override { return true; }
  /// Spreading along a link would make its ends alike, so their own attributes judge it.
  LinkAudit audit(const Context& context) const override {
    PairMix mix = {};
    mix.weights[find_pair_feature(spread_ ? "own_attributes" : "adamic_adar")] = 1;
    if (spread_ && graph_->attributes.dense.width() > 0)
      mix.weights[find_pair_feature("own_vectors")] = 1;
    return {.trust = features(context).scores(picked(graph_->links.ends, graph_->link_rows()), mix,
                                              context)};
  }

 private:
  static constexpr float kOverallWeight = 5;  // the whole graph counts as this many neighbours

  const PairFeatures& features(const Context& context) const {
    return features_.get([&] {
      const Attributes& attributes = graph_->attributes;
      const auto coded = [&] { return AttributeCoding(attributes).coded(attributes); };
      return PairFeatures(
          {*graph_,
           [] { return Array<float>(); },
           coded,
           {},
           {graph_->size(), columns_, {.three_hops = false}, {!spread_, spread_, spread_}},
           context});
    });
  }

  /// The mean of a numeric attribute; the share of nodes that have any other.
  const Array<float>& column_means() const {
    return column_means_.get([&] {
      const Csr& values = *graph_->attributes.values;
      Array<double> sums(values.cols);
      Array<double> holders(values.cols);
      for (Index at = 0; at < values.size(); ++at) {
        sums[values.columns[at]] += values.values[at];
        ++holders[values.columns[at]];
      }
      Array<float> means(values.cols);
      for (Id j = 0; j < values.cols; ++j) {
        means[j] = static_cast<float>(graph_->attributes.is_numeric(j)
                                          ? sums[j] / std::max(holders[j], 1.0)
                                          : holders[j] / graph_->size());
      }
      return means;
    });
  }

  GraphPtr graph_;
  bool spread_;
  Index columns_;
  PairMix mix_ = {};
  Lazy<PairFeatures> features_;
  Lazy<Matrix> marks_;
  Lazy<Array<float>> column_means_;
};

}  // namespace

std::vector<Baseline> untrained_baselines(const GraphPtr& graph, Index max_floats) {
  const Index columns = max_floats / graph->size();
  std::vector<Baseline> baselines;
  baselines.push_back({"neighbours", std::make_unique<Untrained>(graph, false, columns)});
  if (graph->attributes.count() > 0)
    baselines.push_back({"propagated", std::make_unique<Untrained>(graph, true, columns)});
  return baselines;
}

}  // namespace graphkeel
