// The candidate sources of a graph with several relations.
#include "links/candidates/shortlist.hpp"
#include "links/relations/typed_walks.hpp"

namespace graphkeel {

/// A list by the rules, one by walks of any steps, and one by the votes of similar nodes.
void propose_by_typed_walks(const CandidateRequest& request, const Proposer& propose) {
  const auto accepts = request.pool.accepted_by(request.anchors[0]);
  const auto propose_by = [&](const auto& value) {
    propose(0, request.typed_walks->best(request.count, value, accepts));
  };
  propose_by([](const Reach& reach) {
    return reach.known + reach.best_rule + reach.best_path + reach.narrow_paths + reach.long_rules;
  });
  propose(0, request.typed_walks->best_by_links(request.count, accepts));
  propose_by([](const Reach& reach) { return reach.votes + reach.rare_votes; });
}

/// The shortlist of the step's relation, as a graph of its own.
void propose_by_relation(const CandidateRequest& request, const Proposer& propose) {
  if (request.history_pool == nullptr) return;
  Ranking listed;
  for (Id other :
       shortlist({*request.history_pool, request.anchors, request.count, request.history}))
    listed.push_back({other, 0});
  propose(0, listed);
}

}  // namespace graphkeel
