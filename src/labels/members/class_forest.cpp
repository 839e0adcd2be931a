// Bagged classification trees. They answer for all labels at once, where there are too many for
// each to have boosted trees.
#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "graph/hiding.hpp"
#include "labels/feature_row.hpp"
#include "labels/members/member.hpp"
#include "learn/search/neighbours.hpp"
#include "learn/trees/class_tree.hpp"

namespace graphkeel {
namespace {

struct ClassForestConfig {
  Index trees = 8;
  double case_share = 0.8;        ///< of each tree
  Index max_cases = 100'000;      ///< a case is a row with one of its labels
  Index max_values = 20'000'000;  ///< that one tree may read
  Index max_numbers = 8;          ///< the best measurements, and as many of the best features
  Index max_screened = 500;       ///< measurements that are tried for that
  Index screening_cases = 10000;
  float smoothing = 0.02F;  ///< the prior's part in every answer
};
constexpr ClassForestConfig kForest;

struct ClassTree {
  /// The row of `leaves` that a FeatureRow ends in.
  Index leaf_of(const float* row) const {
    const float leaf = splits.predict(row);
    return leaf >= 0 && leaf < static_cast<float>(leaves.rows()) ? static_cast<Index>(leaf) : 0;
  }

  Forest splits;
  Csr leaves;  ///< leaves x outputs: the share of the nodes with each
};

/// The cases of some rows, as trees read them.
class ForestCases {
 public:
  ForestCases(const MemberInputs& inputs, std::span<const Id> rows, bool own_only)
      : inputs_(inputs), width_(static_cast<Id>(inputs.columns.values.cols())) {
    const Attributes& attributes = inputs.graph.attributes;
    flags_.cols = width_ + attributes.count();
    Index taken = 0;
    for (; taken < std::ssize(rows) && std::ssize(rows_) < kForest.max_cases; ++taken) {
      const Id node = inputs.rows.nodes[rows[taken]];
      inputs.targets.for_each(node, [&](Id output, float) {
        rows_.push_back(rows[taken]);
        classes_.push_back(output);
        for (Id j : attributes.values->row(node)) {
          if (attributes.kinds[j] == AttributeKind::presence) flags_.add(width_ + j, 1);
        }
        flags_.end_row();
      });
    }
    labels_per_row_ = static_cast<float>(rows_.size()) / static_cast<float>(taken);

    Array<Id> measurements;
    for (Id j = 0; j < attributes.count() && std::ssize(measurements) < kForest.max_screened; ++j) {
      if (attributes.is_numeric(j)) measurements.push_back(width_ + j);
    }
    add_best(measurements);
    Array<Id> features = all_ids(own_only ? 0 : width_);
    std::erase_if(features, [&](Id j) {
      const NodeFeature& feature = inputs.columns.features[j];
      return feature.output != kNone || feature.attribute != kNone;
    });
    add_best(features);
    numbers_ = values_of(numbered_, std::ssize(rows_));
  }

  std::vector<ClassTree> grow(const Context& context) const {
    std::vector<ClassTree> trees(kForest.trees);
    const auto count = std::lround(kForest.case_share * static_cast<double>(rows_.size()));
    context.for_each(kForest.trees, 1, [&](Index t) {
      Random random(inputs_.seed, "class forest", t);
      Csr& leaves = trees[t].leaves;
      trees[t].splits = grow_class_tree(cases(numbers_, numbered_),
                                        sample(all_ids(std::ssize(rows_)), count, random),
                                        kForest.max_values, leaves);
      for (float& share : leaves.values) share = std::min(share * labels_per_row_, 1.0F);
    });
    return trees;
  }

 private:
  ClassCases cases(ConstView numbers, std::span<const Id> numbered) const {
    return {numbers, numbered, flags_, classes_, static_cast<Id>(inputs_.prior.size())};
  }

  /// `columns` of a FeatureRow x the first `count` cases.
  Matrix values_of(std::span<const Id> columns, Index count) const {
    FeatureRow reader(inputs_.graph.attributes, width_);
    Matrix values(std::ssize(columns), count);
    for (Index i = 0; i < count && !columns.empty(); ++i) {
      const float* row =
          reader.load(inputs_.columns.values.row(rows_[i]), inputs_.rows.nodes[rows_[i]]);
      for (Index j = 0; j < values.rows(); ++j)
        values(j, i) = std::isnan(row[columns[j]]) ? kExcluded : row[columns[j]];
    }
    return values;
  }

  void add_best(std::span<const Id> columns) {
    const Array<Id> first = all_ids(std::min(std::ssize(rows_), kForest.screening_cases));
    const Matrix values = values_of(columns, std::ssize(first));
    Array<float> gains(columns.size());
    for (Index j = 0; j < values.rows(); ++j)
      gains[j] = static_cast<float>(split_gain(cases(values, columns), first, j));
    for (const Scored& best : best_of(gains, kForest.max_numbers))
      numbered_.push_back(columns[best.id]);
  }

  const MemberInputs& inputs_;
  Id width_;        // of the features
  Array<Id> rows_;  // of each case
  Array<Id> classes_;
  Csr flags_;
  Array<Id> numbered_;
  Matrix numbers_;
  float labels_per_row_;
};

class ClassForest final : public Member {
 public:
  ClassForest(const LabelLoss& loss, bool own_only) : loss_(loss), own_only_(own_only) {}

  std::vector<Matrix> fit(const MemberInputs& inputs, const Context& context) override {
    std::vector<Matrix> views;
    if (inputs.featured.cols == std::ssize(inputs.prior)) return views;
    const LabelSplit& rows = inputs.rows;
    Array<Id> place(rows.nodes.size(), kNone);
    for (Id i = 0; i < std::ssize(rows.tune); ++i) place[rows.tune[i]] = i;
    Matrix& tuned = views.emplace_back(std::ssize(rows.tune), std::ssize(inputs.prior));
    for (const TreeFold& fold : rows.folds) {
      trees_ = ForestCases(inputs, fold.trained, own_only_).grow(context);
      for_feature_rows(inputs.graph.attributes, picked(rows.nodes, fold.watched),
                       gather_rows(inputs.columns.values, fold.watched), context,
                       [&](Index i, const float* row) {
                         score(row, inputs.prior, tuned.row(place[fold.watched[i]]));
                       });
    }
    return views;
  }

  void refit(const MemberInputs& inputs, const Context& context) override {
    trees_ = ForestCases(inputs, inputs.rows.refit, own_only_).grow(context);
  }

  Tensors tensors() const override {
    Tensors saved;
    for (std::size_t t = 0; t < trees_.size(); ++t) {
      Tensors own = trees_[t].splits.tensors();
      own.set_pairs("leaf_outputs", trees_[t].leaves.cells());
      own.set("leaf_shares", trees_[t].leaves.values);
      saved.merge(own, fmt::format("{}/", t));
    }
    return saved;
  }

  void load(const Tensors& saved, const LabelFeatures& features, const GraphData& graph) override {
    const Index outputs = NodeTargets(graph, nullptr).outputs();
    do {
      const Tensors own = saved.under(fmt::format("{}/", trees_.size()));
      const Index most = std::ssize(own.span<Id>("feature")) + 1;
      const Array<Pair> cells = own.pairs("leaf_outputs", most, outputs).copy();
      trees_.push_back({Forest(own, std::ssize(features.keys) + graph.attributes.count()),
                        Csr::from_cells(most, outputs, cells,
                                        own.span<float>("leaf_shares", std::ssize(cells)))});
    } while (saved.has(fmt::format("{}/roots", trees_.size())));
  }

  Matrix scores(const FeatureBlock& block, const Context& context) const override {
    Matrix scores(std::ssize(block.nodes), std::ssize(block.prior));
    for_feature_rows(block.graph.attributes, block.nodes, block.columns.values, context,
                     [&](Index i, const float* row) { score(row, block.prior, scores.row(i)); });
    return scores;
  }

  /// Every split on the row's paths gets an equal part.
  void explain(const FeatureBlock& block, const float* row, Id output,
               const Credit& credit) const override {
    Array<float> scores(block.prior.size());
    score(row, block.prior, scores.data());
    Array<Id> columns;
    for (const ClassTree& tree : trees_)
      tree.splits.attribute(row, [&](Id column, float) { columns.push_back(column); });
    for (Id column : columns) credit(column, scores[output] / static_cast<float>(columns.size()));
  }

 private:
  /// Writes a score for each output. One that no leaf holds gets about log(smoothing).
  void score(const float* row, std::span<const float> prior, float* scores) const {
    const float weight = (1 - kForest.smoothing) / static_cast<float>(trees_.size());
    std::fill_n(scores, prior.size(), 0.0F);
    for (const ClassTree& tree : trees_) {
      const Index leaf = tree.leaf_of(row);
      for (Index at = tree.leaves.offsets[leaf]; at < tree.leaves.offsets[leaf + 1]; ++at)
        scores[tree.leaves.columns[at]] += weight * tree.leaves.values[at];
    }
    const float absent = std::log(kForest.smoothing);
    for (std::size_t k = 0; k < prior.size(); ++k) {
      scores[k] = scores[k] > 0 ? loss_.prior_score(scores[k] + kForest.smoothing * prior[k]) -
                                      loss_.prior_score(prior[k])
                                : absent;
    }
  }

  const LabelLoss& loss_;
  bool own_only_;  // it reads the node's attributes, and no feature
  std::vector<ClassTree> trees_;
};

}  // namespace

std::unique_ptr<Member> make_forest(const LabelLoss& loss) {
  return std::make_unique<ClassForest>(loss, false);
}
std::unique_ptr<Member> make_own_forest(const LabelLoss& loss) {
  return std::make_unique<ClassForest>(loss, true);
}

}  // namespace graphkeel
