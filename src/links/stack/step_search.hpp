#pragma once

#include <memory>

#include "links/candidates/candidate_pool.hpp"
#include "links/relations/triple_predictor.hpp"

namespace graphkeel {

/// From the queries of one step to their candidates, and the features of those.
class StepSearch {
 public:
  virtual ~StepSearch() = default;

  virtual const CandidatePool& pool() const = 0;

  /// From an anchor's position and its shortlist, the candidates to describe. Any thread calls it.
  using Chooser = std::function<Array<Id>(Index, Array<Id>)>;
  /// Takes an anchor's position, the candidates of it and the next few, and a row of features for
  /// each of those.
  using Visitor = std::function<void(Index, std::span<const Array<Id>>, View)>;

  /// Shortlists have `listed` nodes, or all if there are no more.
  virtual void describe(std::span<const Id> anchors, Index listed, const Chooser& choose,
                        const Visitor& visit) const = 0;

 protected:
  static constexpr Index kBlock = 128;  // anchors, whose features are held at a time
};

/// The rule outlives the search.
using SearchMaker = std::function<std::unique_ptr<StepSearch>(Step, const AnswerRule&)>;

}  // namespace graphkeel
