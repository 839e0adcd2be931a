#include "labels/tree_members.hpp"

#include <algorithm>

#include "labels/features/structure.hpp"

namespace graphkeel {

TreeSpec tree_spec(Member member, Id output, Index outputs, std::span<const NodeFeature> features,
                   const Attributes& attributes, const OwnColumns& own,
                   const TreeMemberConfig& config) {
  TreeSpec spec{.max_rows =
                    std::clamp(config.max_cells / outputs, config.min_rows, config.max_rows)};
  const auto width = static_cast<Id>(features.size());
  if (member == kDegreeTrees) {
    const auto degree = std::ranges::find(features, kDegreeFeature, &NodeFeature::key);
    spec.boost = config.of_degree;
    spec.columns = {static_cast<Id>(degree - features.begin())};
    return spec;
  }
  const bool of_all = member == kAllTrees;
  for (Id j = 0; j < width && of_all; ++j) {
    const NodeFeature& feature = features[j];
    const bool of_another = feature.output != kNone && feature.output != output;
    // An attribute is read as it was given, below, and not as it is coded.
    if (feature.attribute == kNone && !(of_another && outputs > config.max_shared_outputs))
      spec.columns.push_back(j);
  }
  const bool all_measurements =
      !of_all &&
      std::ranges::count(attributes.kinds, AttributeKind::numeric) <= config.max_measurements;
  for (Id j = 0; j < attributes.count(); ++j) {
    if ((all_measurements && attributes.is_numeric(j)) ||
        std::ranges::binary_search(own.table(), j))
      spec.columns.push_back(width + j);
  }
  spec.boost = of_all ? config.of_all : config.of_own;
  if (!own.has_wide()) return spec;
  spec.screened = of_all ? config.screened_for_all : config.screened_for_own;
  spec.boost.max_exact_cells = 0;  // sorting so many columns, mostly of flags, would buy nothing
  if (attributes.dense.width() > 0) spec.boost.bins = config.of_all.bins;
  return spec;
}

TreeSpec thriftily(TreeSpec spec, Member member, std::span<const NodeFeature> features,
                   const TreeMemberConfig& config) {
  spec.patience = config.thrifty_patience;
  if (member == kOwnTrees && spec.screened > 0) spec.max_rounds = config.thrifty_own_rounds;
  if (member != kAllTrees) return spec;
  spec.boost.rate = config.thrifty_rate;
  std::erase_if(spec.columns, [&](Id j) {
    return j < std::ssize(features) && features[j].component >= config.thrifty_components;
  });
  return spec;
}

TreeSpec for_quantity(TreeSpec spec, Member member, Index rows, Index folds,
                      const TreeMemberConfig& config) {
  if (member == kDegreeTrees) return spec;
  const bool is_expensive = member == kOwnTrees && spec.screened > 0;
  if (folds == 1 && rows <= config.few_quantities && !is_expensive)
    spec.boost.trees_per_round = config.trees_with_few;
  if (member == kOwnTrees) {
    spec.boost.rate = config.own_quantity_rate;
    spec.boost.row_share = config.own_quantity_row_share;
    spec.patience *= 2;  // an interaction of two columns gains nothing at first
  }
  return spec;
}

}  // namespace graphkeel
