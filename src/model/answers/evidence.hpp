// Why two nodes belong together, in terms that a person can check.
#pragma once

#include <span>

#include "model/answers/answer_table.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// Each list starts with the rarest, which says the most. The model must outlive it.
class Evidence {
 public:
  explicit Evidence(const ModelData& model);

  Array<Id> shared_neighbours(Pair pair) const;
  /// Numeric attributes are left out, and so are words that many nodes have or that say nothing.
  Array<Id> shared_attributes(Pair pair) const;

 private:
  const GraphView& graph_;
  PatchedRows neighbours_;
  const Array<Index>& holders_;  // of each attribute
};

/// Adds the columns shared_neighbours and shared_attributes, a row for each pair. Times add events
/// and last_event, and a direction adds the same of the reverse link, or else reverse_link.
void add_evidence(AnswerTable& table, const ModelData& model, std::span<const Pair> pairs);

}  // namespace graphkeel
