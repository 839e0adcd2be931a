// What a reviewer said about some links.
#pragma once

#include <array>
#include <map>

#include "core/tensors.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

/// Each list ascends, and has its links as triple_at() gives them.
struct Verdicts {
  /// Whether each link is true, by the ids of its source, relation and target.
  using ById = std::map<std::array<std::string, 3>, bool>;

  /// Throws InputError for a node or relation that the graph lacks.
  static Verdicts from(const Tensors& saved, const GraphData& graph);
  /// None if there is no verdict.
  Tensors tensors() const;

  Index size() const { return std::ssize(confirmed) + std::ssize(rejected); }
  /// "300 verdicts (52 false)".
  std::string tally() const;

  /// These verdicts, which are on `old`, matched to `graph` by node ids and relation names.
  Verdicts carried_to(const GraphData& graph, const GraphData& old) const;
  /// With `newer` ones on the same graph, which win a conflict.
  Verdicts updated_by(const Verdicts& newer) const;
  /// Those on links that the graph has.
  Verdicts within(const GraphData& graph) const;

  Array<Triple> confirmed;
  Array<Triple> rejected;
  /// Carried verdicts that name a node or relation that the graph lacks. A later graph may have it.
  ById unmatched = {};
};

/// The one form of a link: from its source or, where its ends play the same part, the lower number.
Triple canonical(const GraphData& graph, Triple link);

/// Without any row of these links. Its nodes stay.
GraphData without_links(const GraphData& graph, std::span<const Triple> ascending);

}  // namespace graphkeel
