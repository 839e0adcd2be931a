// Whether nodes need vectors of their own, or their attributes can stand in for those. Free vectors
// cost rich attributes a little accuracy and much memory; without them, poor ones ruin a model.
#pragma once

#include <vector>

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
  double min_attribute_auc = 0.525;
  Index max_links = 5000;
  /// Rare attributes are seldom shared by two nodes, yet a large graph has enough holders of each
  /// to learn from, and enough links to see so small a lead.
  double min_large_graph_auc = 0.508;
  Index large_graph_links = 50000;

  // 3. A short, narrow pilot fit on a part of the graph is not clearly better with free vectors.
  double min_gain = 0.02;  ///< in the AUC of hidden links
  double noise = 1;        ///< or this over the root of their number, if that is more
  Index pilot_dim = 32;
  Index pilot_epochs = 30;
  Index min_pilot_nodes = 5000;  ///< it takes a third of the nodes, within these
  Index max_pilot_nodes = 30000;
  double hidden_share = 0.1;
  /// With fewer links to hide, a pilot's verdict is noise, and a stricter second test replaces it.
  /// So it does in a quick fit.
  Index min_hidden = 250;
  double min_attribute_auc_alone = 0.65;
};

/// Replaces --free-vectors auto by "all" or "none".
Options settle_free_vectors(const GraphData& graph, const Settings& settings,
                            const Context& context);

/// All, or with "none" those that have no attribute. For "auto", the first test gives a guess.
std::vector<Id> nodes_with_free_vectors(const GraphData& graph, const Settings& settings);

}  // namespace graphkeel
