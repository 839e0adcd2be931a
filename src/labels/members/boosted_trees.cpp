// Gradient-boosted trees, a forest for each output.
#include "labels/members/boosted_trees.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "labels/feature_row.hpp"
#include "labels/features/structure.hpp"

namespace graphkeel {
namespace {

/// Every feature, the node's own attributes, or its degree.
enum class TreeInputs : std::uint8_t { all, own, degree };

struct TreeMemberConfig {
  BoostConfig of_all = {.depth = 6, .rate = 0.07};
  /// These two stand for what a user would get from XGBoost alone, so they have its defaults, or
  /// nearly: a whole sample, deep trees and every split.
  BoostConfig of_own = {.depth = 6,
                        .bins = 512,
                        .max_exact_cells = 400'000,
                        .rate = 0.3,
                        .l2 = 1,
                        .min_leaf_weight = 0.5,
                        .row_share = 1,
                        .column_share = 1};
  BoostConfig of_degree = {.depth = 1, .bins = 512, .rate = 0.3, .l2 = 1, .row_share = 1};
  Index min_positives = 3;      ///< for a label to get trees
  Index screened_for_all = 32;  ///< wide attributes
  Index screened_for_own = 256;
  Index max_measurements = 1000;  ///< the own trees read so many without screening
  Index max_shared_outputs = 10;  ///< with more, an output's trees read no other's features
  Index max_cells = 600'000;      ///< the rows of all outputs' trees together,
  Index min_rows = 5000;          ///< within these bounds for each
  Index max_rows = 200'000;
  /// A leaf may hold one value of a quantity, so its trees are noisy. The own ones then learn more
  /// slowly, from samples. With few rows, a round averages several trees, unless folds already do.
  double own_quantity_rate = 0.15;
  double own_quantity_row_share = 0.7;
  Index few_quantities = 5000;
  int trees_with_few = 3;
  /// Thrifty trees learn faster, and leave most principal components to the ridge regressions.
  double thrifty_rate = 0.2;
  Index thrifty_components = 4;
  int thrifty_patience = 10;
  int thrifty_own_rounds = 40;
};
constexpr TreeMemberConfig kTrees;

/// All but the loss and the base. `output` is a place in LabelFeatures::outputs.
TreeSpec tree_spec(TreeInputs reads, Id output, const MemberInputs& inputs) {
  const Index outputs = inputs.featured.cols;
  const std::vector<NodeFeature>& features = inputs.columns.features;
  const Attributes& attributes = inputs.graph.attributes;
  const OwnColumns& own = inputs.features.own;
  TreeSpec spec{.max_rows =
                    std::clamp(kTrees.max_cells / outputs, kTrees.min_rows, kTrees.max_rows)};
  const auto width = static_cast<Id>(features.size());
  if (reads == TreeInputs::degree) {
    const auto degree = std::ranges::find(features, kDegreeFeature, &NodeFeature::key);
    spec.boost = kTrees.of_degree;
    spec.columns = {static_cast<Id>(degree - features.begin())};
    return spec;
  }
  const bool of_all = reads == TreeInputs::all;
  for (Id j = 0; j < width && of_all; ++j) {
    const NodeFeature& feature = features[j];
    const bool of_another = feature.output != kNone && feature.output != output;
    // An attribute is read as it was given, below, and not as it is coded.
    if (feature.attribute == kNone && !(of_another && outputs > kTrees.max_shared_outputs))
      spec.columns.push_back(j);
  }
  const bool all_measurements =
      !of_all &&
      std::ranges::count(attributes.kinds, AttributeKind::numeric) <= kTrees.max_measurements;
  for (Id j = 0; j < attributes.count(); ++j) {
    if ((all_measurements && attributes.is_numeric(j)) ||
        std::ranges::binary_search(own.table(), j))
      spec.columns.push_back(width + j);
  }
  spec.boost = of_all ? kTrees.of_all : kTrees.of_own;
  if (!own.has_wide()) return spec;
  spec.screened = of_all ? kTrees.screened_for_all : kTrees.screened_for_own;
  spec.boost.max_exact_cells = 0;  // sorting so many columns, mostly of flags, would buy nothing
  if (attributes.dense.width() > 0) spec.boost.bins = kTrees.of_all.bins;
  return spec;
}

/// Changed to take a fraction of the time, where there are many rows.
TreeSpec thriftily(TreeSpec spec, TreeInputs reads, std::span<const NodeFeature> features) {
  spec.patience = kTrees.thrifty_patience;
  if (reads == TreeInputs::own && spec.screened > 0) spec.max_rounds = kTrees.thrifty_own_rounds;
  if (reads != TreeInputs::all) return spec;
  spec.boost.rate = kTrees.thrifty_rate;
  std::erase_if(spec.columns, [&](Id j) {
    return j < std::ssize(features) && features[j].component >= kTrees.thrifty_components;
  });
  return spec;
}

/// Changed to suit a quantity that is known for `rows` nodes.
TreeSpec for_quantity(TreeSpec spec, TreeInputs reads, Index rows, Index folds) {
  if (reads == TreeInputs::degree) return spec;
  const bool is_expensive = reads == TreeInputs::own && spec.screened > 0;
  if (folds == 1 && rows <= kTrees.few_quantities && !is_expensive)
    spec.boost.trees_per_round = kTrees.trees_with_few;
  if (reads == TreeInputs::own) {
    spec.boost.rate = kTrees.own_quantity_rate;
    spec.boost.row_share = kTrees.own_quantity_row_share;
    spec.patience *= 2;  // an interaction of two columns gains nothing at first
  }
  return spec;
}

class BoostedTrees final : public Member {
 public:
  BoostedTrees(const LabelLoss& loss, TreeInputs reads) : loss_(loss), reads_(reads) {}

  std::vector<Matrix> fit(const MemberInputs& inputs, const Context& context) override {
    const LabelSplit& rows = inputs.rows;
    outputs_ = inputs.features.outputs;
    forests_.resize(outputs_.size());
    rounds_.resize(outputs_.size());
    std::vector<Matrix> views(rows.parts.views());
    for (Matrix& view : views) view = Matrix(std::ssize(rows.tune), std::ssize(inputs.prior));
    context.for_each(std::ssize(outputs_), 1, [&](Index k) {
      TreeSpec spec = spec_of(static_cast<Id>(k), inputs);
      const float prior = inputs.prior[outputs_[k]];
      const double rarer = std::min(prior, 1 - prior) * static_cast<double>(rows.trainable);
      forests_[k] = Forest(spec.base);
      if (spec.logistic && std::lround(rarer) < kTrees.min_positives) return;
      spec.keeps_trees = rows.refit.empty() || inputs.thrifty || rows.folds.size() > 1;
      GrownTrees grown =
          grow_trees(inputs.labelled(), k, rows.folds, rows.tune, rows.parts, spec, inputs.seed);
      forests_[k] = std::move(grown.forest);
      rounds_[k] = grown.rounds;
      for (std::size_t v = 0; v < views.size(); ++v) {
        for (Index i = 0; i < views[v].rows(); ++i)
          views[v](i, outputs_[k]) =
              loss_.score_of(grown.margins[v][i]) - loss_.score_of(spec.base);
      }
    });
    return views;
  }

  /// The trees of several folds stay as a half, since their mean is steadier than one forest.
  void refit(const MemberInputs& inputs, const Context& context) override {
    context.for_each(std::ssize(outputs_), 1, [&](Index k) {
      if (inputs.thrifty && rounds_[k] > 0) return;
      const float kept = inputs.rows.folds.size() > 1 && rounds_[k] > 0 ? 0.5F : 0;
      Forest both;
      if (kept > 0) both.add(forests_[k], kept);
      both.add(regrow_trees(inputs.labelled(), k, inputs.rows.refit, rounds_[k],
                            spec_of(static_cast<Id>(k), inputs), inputs.seed),
               1 - kept);
      forests_[k] = std::move(both);
    });
  }

  Tensors tensors() const override {
    Tensors saved;
    for (std::size_t k = 0; k < forests_.size(); ++k)
      saved.merge(forests_[k].tensors(), fmt::format("{}/", k));
    return saved;
  }

  void load(const Tensors& saved, const LabelFeatures& features, const GraphData& graph) override {
    outputs_ = features.outputs;
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      forests_.emplace_back(saved.under(fmt::format("{}/", k)),
                            std::ssize(features.keys) + graph.attributes.count());
    }
  }

  Matrix scores(const FeatureBlock& block, const Context& context) const override {
    Matrix scores(std::ssize(block.nodes), std::ssize(block.prior));
    Array<float> of_prior;
    of_prior.reserve(outputs_.size());
    for (Id output : outputs_) of_prior.push_back(loss_.prior_score(block.prior[output]));
    for_feature_rows(block.graph.attributes, block.nodes, block.columns.values, context,
                     [&](Index i, const float* row) {
                       for (std::size_t k = 0; k < outputs_.size(); ++k)
                         scores(i, outputs_[k]) =
                             loss_.score_of(forests_[k].predict(row)) - of_prior[k];
                     });
    return scores;
  }

  void explain(const FeatureBlock& /*block*/, const float* row, Id output,
               const Credit& credit) const override {
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      if (outputs_[k] == output) forests_[k].attribute(row, credit);
    }
  }

 private:
  TreeSpec spec_of(Id k, const MemberInputs& inputs) const {
    TreeSpec spec = tree_spec(reads_, k, inputs);
    spec.logistic = loss_.logistic();
    spec.base = loss_.margin_of(inputs.prior[outputs_[k]]);
    if (!spec.logistic)
      spec = for_quantity(spec, reads_, inputs.rows.trainable, std::ssize(inputs.rows.folds));
    return inputs.thrifty ? thriftily(spec, reads_, inputs.columns.features) : spec;
  }

  const LabelLoss& loss_;
  TreeInputs reads_;
  Array<Id> outputs_;
  std::vector<Forest> forests_;  // of each of those
  Array<int> rounds_;            // likewise, while it is fitted
};

}  // namespace

TreeSpec all_trees_spec(const MemberInputs& inputs) {
  return tree_spec(TreeInputs::all, 0, inputs);
}

std::unique_ptr<Member> make_trees(const LabelLoss& loss) {
  return std::make_unique<BoostedTrees>(loss, TreeInputs::all);
}
std::unique_ptr<Member> make_own_trees(const LabelLoss& loss) {
  return std::make_unique<BoostedTrees>(loss, TreeInputs::own);
}
std::unique_ptr<Member> make_degree_trees(const LabelLoss& loss) {
  return std::make_unique<BoostedTrees>(loss, TreeInputs::degree);
}

}  // namespace graphkeel
