// The signals that say whether two nodes should be linked.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/tensors.hpp"
#include "embed/features/graph_signals.hpp"

namespace graphkeel {

// The forms that a feature's function may have. From the form follows how it is computed for
// listed pairs, for a node against all, and in the index. Each must be symmetric in the two ends.
using OfEachEnd = float (*)(const NodeSignals& end);  // summed over the two
using OfBothEnds = float (*)(const NodeSignals& a, const NodeSignals& b);
using OfPaths = float (*)(const Paths& paths, const NodeSignals& a,
                          const NodeSignals& b);                   // 0 without any
using OfDenseRows = ConstView (*)(const GraphSignals& signals);    // the inner product of two rows
using OfSparseRows = const Csr& (*)(const GraphSignals& signals);  // likewise

/// A term of the form sum over c of weights[c] vectors(a, c) vectors(b, c) + bias[a] + bias[b].
struct FeatureFactors {
  Matrix vectors;
  Array<float> weights;
  Array<float> bias;
};

/// When a fit gives a feature a weight.
enum class Needs : std::uint8_t {
  nothing,
  attributes,
  dense_block,
  links_missing_at_random,  // it would mislead about which links are false
  an_older_model,           // never: it stays so that those answer as they did
};

struct PairFeature {
  std::string_view name;  ///< model files hold it, so it never changes its meaning
  std::variant<OfEachEnd, OfBothEnds, OfPaths, OfDenseRows, OfSparseRows> compute;
  float prior = 0;  ///< the weight that a fit is pulled towards, and that a tiny graph keeps
  Needs needs = Needs::nothing;
  bool is_popularity = false;  ///< --popularity scales it; only for functions of the ends
  /// For OfBothEnds, so that the index can follow it. Without, it only reranks.
  FeatureFactors (*factorise)(const GraphSignals& signals) = nullptr;
};

std::span<const PairFeature> pair_feature_table();

/// A weight for each feature of the table.
class PairWeights {
 public:
  PairWeights() : values_(pair_feature_table().size()) {}
  /// From a tensor for each feature, of one number. Those that are absent are 0. Throws InputError
  /// for a name that the table lacks.
  explicit PairWeights(const Tensors& saved);
  Tensors tensors() const;

  float& operator[](Index feature) { return values_[feature]; }
  float operator[](Index feature) const { return values_[feature]; }

  /// The features whose weights are not 0.
  Array<Id> used() const;

 private:
  Array<float> values_;
};

/// The features that a fit on this graph weighs, but for those named in `left_out`.
/// Throws UsageError if that leaves none.
Array<Id> link_features_for(const GraphData& graph, const std::vector<std::string>& left_out);

PairWeights prior_link_weights(std::span<const Id> features);

SignalNeeds signals_needed_by(std::span<const Id> features);

/// Its place in the table, or kNone.
Id find_pair_feature(std::string_view name);

}  // namespace graphkeel
