// keel: one embedding trained on masked links, attributes and labels. See docs/keel.md.
#pragma once

#include "embed/registry.hpp"

namespace graphkeel {

class PairFeatures;

/// The prefix of the tensors that hold the weight of each link feature.
constexpr const char* kLinkScorer = "link_scorer/";
/// The cell of the link index that each trained node is in.
constexpr const char* kIndexCells = "prepared/index_cells";
/// The local_order() of a large graph's training.
constexpr const char* kNodeOrder = "prepared/node_order";
/// The number of folds in which the audit hides the links.
constexpr const char* kAuditFolds = "audit_folds";
/// Marks a model whose new links always count for the old nodes too, as they did in version 2.
constexpr const char* kNoOverlays = "no_overlays";

Method keel_method();

std::unique_ptr<FittedPredictor> open_keel(GraphPtr graph, Tensors model);
/// The same on a pair_view(), with the pair features of that graph and model unless they are null.
std::unique_ptr<FittedPredictor> open_keel_with(GraphPtr graph, Tensors model,
                                                std::shared_ptr<const PairFeatures> features);

}  // namespace graphkeel
