// What a reviewer said about some links.
#pragma once

#include "core/tensors.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

/// Each list ascends, and has its links as triple_at() gives them.
struct Verdicts {
  /// Throws InputError for a node or relation that the graph lacks.
  static Verdicts from(const Tensors& saved, const GraphData& graph);
  /// None if there is no verdict.
  Tensors tensors() const;

  Index size() const { return std::ssize(confirmed) + std::ssize(rejected); }
  /// "300 verdicts (52 false)".
  std::string tally() const;

  std::vector<Triple> confirmed;
  std::vector<Triple> rejected;
};

/// The one form of a link: where its ends play the same part, the lower number is first.
Triple canonical(const GraphData& graph, Triple link);

/// Without any row of these links. Its nodes stay.
GraphData without_links(const GraphData& graph, std::span<const Triple> ascending);

}  // namespace graphkeel
