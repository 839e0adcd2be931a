// Whether nodes need vectors of their own, or their attributes can stand in for those. Free vectors
// cost rich attributes a little accuracy and much memory; without them, poor ones ruin a model.
#pragma once

#include "core/context.hpp"
#include "core/settings.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// Attributes stand in for free vectors only if they pass three tests, the cheapest first.
struct FreeVectorConfig {
  // 1. What the mask leaves of a typical node's attributes nearly tells it from all others.
  double min_bits = 0.75;       ///< as a share of log2(nodes)
  double bits_of_a_number = 1;  ///< a flag has log2(nodes / its holders)

  // 2. Their cosine tells links from random pairs better than by chance.
  double min_standard_errors = 4.33;  ///< an AUC of 0.525 on 5,000 pairs, and 0.508 on 50,000
  /// It takes a pair of each kind for each node, within these. Rare attributes are seldom shared by
  /// two nodes, yet a larger graph has enough holders of each to learn from a smaller lead.
  Index min_pairs = 5000;
  Index max_pairs = 50000;

  // 3. A short, narrow pilot fit on a part of the graph is not clearly better with free vectors.
  double min_gain = 0.02;  ///< in the AUC of hidden links
  double noise = 1;        ///< or this over the root of their number, if that is more
  Index pilot_dim = 32;
  Index pilot_epochs = 30;
  Index min_pilot_nodes = 5000;  ///< it takes a third of the nodes, within these
  Index max_pilot_nodes = 30000;
  double hidden_share = 0.1;
  Index max_hidden = 5000;
  /// With fewer links to hide, a pilot's verdict is noise, and a stricter second test replaces it.
  /// So it does in a quick fit.
  Index min_hidden = 250;
  double min_attribute_auc_alone = 0.65;
};

/// Replaces --free-vectors auto by "all" or "none".
Options settle_free_vectors(const GraphData& graph, const Settings& settings,
                            const Context& context);

/// All, or with "none" those that have no attribute. For "auto", the first test gives a guess.
Array<Id> nodes_with_free_vectors(const GraphData& graph, const Settings& settings);

}  // namespace graphkeel
