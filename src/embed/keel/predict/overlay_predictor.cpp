#include "embed/keel/predict/overlay_predictor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "embed/features/propagated.hpp"
#include "graph/overlay.hpp"

namespace graphkeel {
namespace {

/// Each new node's links to old ones, with the weights that the encoder gives them.
RowPatch links_of_new_nodes(const GraphView& laid, const KeelInputs& inputs) {
  const Overlay& overlay = *laid.overlay();
  RowPatch links{all_ids(laid.size(), overlay.base->size()), {.cols = overlay.base->size()}};
  const Csr& all = overlay.neighbours.rows;
  for (Id node : links.numbers) {
    const Id guest = overlay.guest(node);
    for (Index at = all.offsets[guest]; at < all.offsets[guest + 1]; ++at) {
      if (!overlay.is_new(all.columns[at]))
        links.rows.add(all.columns[at], inputs.strength_of(all.values[at]));
    }
    links.rows.end_row();
  }
  return links;
}

GraphSignals signals_of_new_nodes(const KeelLinkParts& parts, const Overlay& overlay,
                                  const Csr& links, const Context& context) {
  const KeelModel& model = parts.model;
  const GraphSignals& old = parts.features.signals();
  CodedAttributes coded = model.inputs.coding.coded(overlay.attributes);
  Matrix unit(links.rows(), model.hop_mix.cols);
  coded.multiply(model.attribute_vectors, unit, context);
  Matrix spread = old.spread.cols > 0 ? hashed_inputs(coded, old.spread.cols, context)
                                      : Matrix(links.rows(), 0);
  Array<Id> degrees(links.rows());
  context.for_each(links.rows(), 64, [&](Index k) {
    const std::span<const Id> neighbours = links.row(k);
    degrees[k] = static_cast<Id>(neighbours.size());
    Array<float> weights(links.row_values(k).begin(), links.row_values(k).end());
    const float self = 1 / std::accumulate(weights.begin(), weights.end(), 1.0F);
    for (std::size_t j = 0; j < weights.size(); ++j)
      weights[j] *= std::sqrt(self) * parts.messages.scales[neighbours[j]];
    parts.messages.vectors.fold_in(neighbours, weights, self, unit.row(k));
    if (spread.cols() > 0) parts.messages.spread.fold_in(neighbours, weights, self, spread.row(k));
  });
  const auto backend = make_cpu_backend(context);
  Array<float> popularity(links.rows());
  backend->unit_rows({unit, model.popularity_direction.data, popularity.data()});
  if (spread.cols() > 0) backend->unit_rows({spread});
  return {old,        model.trained_nodes, degrees, std::move(coded), std::move(unit),
          popularity, std::move(spread),   context};
}

class OverlayPredictor final : public LinkPredictor {
 public:
  OverlayPredictor(const KeelLinkParts& parts, GraphPtr laid, const Context& context)
      : parts_(parts),
        graph_(std::move(laid)),
        first_new_(graph_->base().size()),
        links_(links_of_new_nodes(*graph_, parts.model.inputs)),
        own_(signals_of_new_nodes(parts, *graph_->overlay(), links_.rows, context)) {}

  const GraphView& graph() const override { return *graph_; }
  const LinkPredictor& base() const override { return parts_.predictor; }
  bool reads_paths() const override { return base().reads_paths(); }

  Array<float> link_scores(std::span<const Pair> pairs, float popularity,
                           const Context& context) const override {
    const PairMix mix = parts_.features.mix(parts_.weights, popularity);
    Array<Id> by_new_ends[3];
    for (Id p = 0; p < std::ssize(pairs); ++p)
      by_new_ends[int{is_new(pairs[p].first)} + int{is_new(pairs[p].second)}].push_back(p);
    Array<float> scores(pairs.size());
    for (const int new_ends : {0, 1, 2}) {
      const Array<Id>& places = by_new_ends[new_ends];
      if (places.empty()) continue;
      const Array<float> own = scores_of(picked(pairs, places), new_ends, mix, context);
      for (std::size_t k = 0; k < places.size(); ++k) scores[places[k]] = own[k];
    }
    return scores;
  }

  void link_rows(std::span<const Id> sources, float popularity, View scores,
                 const Context& context) const override {
    Array<Pair> pairs(scores.cols);
    for (Index s = 0; s < scores.rows; ++s) {
      for (Id other = 0; other < scores.cols; ++other) pairs[other] = {sources[s], other};
      std::ranges::copy(link_scores(pairs, popularity, context), scores.row(s));
    }
  }

  Matrix new_factors(float popularity, const Context& context) const override {
    const FactorisedScore factors =
        own_.factors(parts_.features.mix(parts_.weights, popularity), context);
    return factors.weights.empty() ? Matrix() : side_by_side(factors.rows().blocks);
  }

 private:
  bool is_new(Id node) const { return node >= first_new_; }

  /// Of pairs that each have so many new ends.
  Array<float> scores_of(Array<Pair> pairs, int new_ends, const PairMix& mix,
                         const Context& context) const {
    const PairFeatures& old = parts_.features;
    if (new_ends == 0) return old.scores(pairs, mix, context);
    Array<Pair> rows;
    for (Pair& pair : pairs) {
      if (!is_new(pair.first)) pair = reversed(pair);
      rows.push_back({pair.first - first_new_, pair.second - (new_ends == 2 ? first_new_ : 0)});
    }
    const auto paths = [&] { return old.paths_of(pairs, context, &links_); };
    return (new_ends == 2 ? own_ : old).scores_from(own_, rows, paths, mix, context);
  }

  KeelLinkParts parts_;
  GraphPtr graph_;
  Id first_new_;
  RowPatch links_;
  PairFeatures own_;  // of the new nodes
};

}  // namespace

KeelMessages::KeelMessages(const KeelModel& model, const GraphData& graph, bool with_spread,
                           const Context& context) {
  const Csr a = normalised_adjacency(graph, model.link_weights(graph), model.trained_nodes);
  for (Id node = 0; node < graph.size(); ++node) {
    const auto own = std::ranges::lower_bound(a.row(node), node) - a.row(node).begin();
    scales.push_back(std::sqrt(a.row_values(node)[own]));
  }
  const CodedAttributes coded = model.inputs.coding.coded(graph.attributes);
  {
    Matrix h(graph.size(), model.hop_mix.cols);
    encoder_inputs(coded, model.inputs, model.encoder_weights(), 0, h, context);
    vectors = HopSums(a, model.hop_mix, h, true, context);
  }
  if (!with_spread) return;
  const Matrix hashed = hashed_inputs(coded, model.spread_columns(), context);
  const Array<float> ones((kSpreadHops + 1) * hashed.cols(), 1);
  spread = HopSums(a, {ones.data(), kSpreadHops + 1, hashed.cols()}, hashed, true, context);
}

std::unique_ptr<LinkPredictor> keel_over(const KeelLinkParts& parts, GraphPtr laid,
                                         const Context& context) {
  return std::make_unique<OverlayPredictor>(parts, std::move(laid), context);
}

}  // namespace graphkeel
