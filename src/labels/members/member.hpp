// The models that the head of the labels blends. member_types() lists them.
#pragma once

#include <memory>

#include "labels/label_features.hpp"
#include "labels/label_loss.hpp"
#include "labels/label_split.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// What a member learns from. A row is one of `rows.nodes`.
struct MemberInputs {
  LabelledRows labelled() const { return {graph.attributes, rows.nodes, columns.values, featured}; }

  const GraphData& graph;
  const Predictor& first_stage;
  const NodeTargets& targets;
  const LabelFeatures& features;
  const LabelSplit& rows;
  const FeatureColumns& columns;  ///< of each row
  ConstView featured;             ///< rows x `features.outputs`: their targets
  std::span<const float> prior;   ///< each output's mean, over the labels that may be trained on
  std::uint64_t seed;
  bool thrifty;  ///< the members would take most of the fit, and should save time
  /// Only for a `late` member. It takes scores of the tune rows, and the rows that have any, which
  /// ascend. For each view, it gives the share of the others' loss there that they remove.
  std::function<Array<double>(ConstView, std::span<const Id>)> gains = {};
};

/// A member's score for an output is what it adds to that of the prior, so 0 says nothing.
class Member {
 public:
  virtual ~Member() = default;

  /// Trains on `rows.folds`, and returns its scores for them, tune rows x outputs. If it chooses
  /// anything by those rows, such as a number of rounds, it returns a matrix for each view of
  /// `rows.parts`. It returns none if it does not apply.
  virtual std::vector<Matrix> fit(const MemberInputs& inputs, const Context& context) = 0;
  /// Trains on `rows.refit`, which is not empty. Only a member that got a weight is asked.
  virtual void refit(const MemberInputs& /*inputs*/, const Context& /*context*/) {}

  virtual Tensors tensors() const { return {}; }
  /// Throws InputError unless `saved` is what tensors() gave.
  virtual void load(const Tensors& saved, const LabelFeatures& features,
                    const GraphData& graph) = 0;

  /// The block's nodes x outputs.
  virtual Matrix scores(const FeatureBlock& block, const Context& context) const = 0;

  /// Takes a column of a FeatureRow, and what it adds to a score.
  using Credit = std::function<void(Id, float)>;
  /// Shares one score of a FeatureRow among its columns, for `--explain`. A member whose type has
  /// a `reason` is not asked.
  virtual void explain(const FeatureBlock& /*block*/, const float* /*row*/, Id /*output*/,
                       const Credit& /*credit*/) const {}
};

struct MemberType {
  const char* name;  ///< in model files: never change it
  std::unique_ptr<Member> (*make)(const LabelLoss&);
  float prior;  ///< as in MemberScores
  /// The same for new nodes without links. It is 0 unless the member reads only their attributes.
  float cold_prior = 0;
  bool baseline = false;  ///< as in MemberScores
  /// It is expensive, so it is fitted after the others, and can tell whether it adds to them.
  bool late = false;
  const char* reason = nullptr;  ///< what `--explain` calls all of its score, if it reads no column
};

std::span<const MemberType> member_types();

}  // namespace graphkeel
