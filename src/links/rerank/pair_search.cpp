#include "links/rerank/pair_search.hpp"

#include "core/permutation.hpp"
#include "links/candidates/shortlist.hpp"

namespace graphkeel {
namespace {

class PairSearch final : public StepSearch {
 public:
  PairSearch(const HistoryFeatures& features, EmbeddedProposers proposers, const Eligibility& rule,
             const Context& context)
      : features_(features),
        proposers_(proposers),
        rule_(rule),
        pool_(features.history(), rule),
        context_(context) {}

  const CandidatePool& pool() const override { return pool_; }

  void describe(std::span<const Id> anchors, Index listed, const Chooser& choose,
                const Visitor& visit) const override {
    // What ranking vectors like must be listed, or a blend would seldom see them be wrong.
    const Index proposed = proposers_.ranking != nullptr ? listed : EmbeddedProposers::kUsualCount;
    const std::vector<Ranking> embedded = proposers_.propose(features_.graph(), anchors, rule_.role,
                                                             proposed, rule_.allowed, context_);
    auto lists = shortlists({pool_, anchors, listed, &features_, embedded}, context_);
    context_.for_each(std::ssize(lists), 8,
                      [&](Index i) { lists[i] = choose(i, std::move(lists[i])); });
    for (Index first = 0; first < std::ssize(lists); first += kBlock) {
      const auto block =
          std::span(lists).subspan(first, std::min(kBlock, std::ssize(lists) - first));
      Matrix values =
          features_.of(listed_pairs(anchors.subspan(first), block, rule_.role), context_);
      visit(first, block, values);
    }
  }

 private:
  const HistoryFeatures& features_;
  EmbeddedProposers proposers_;
  Eligibility rule_;
  CandidatePool pool_;
  const Context& context_;
};

/// The first of each, then the second of each, and so on. A node that both have comes twice.
Ranking in_turns(const Ranking& a, const Ranking& b) {
  Ranking both;
  for (std::size_t k = 0; k < std::max(a.size(), b.size()); ++k) {
    if (k < a.size()) both.push_back(a[k]);
    if (k < b.size()) both.push_back(b[k]);
  }
  return both;
}

}  // namespace

SearchMaker pair_searches(const HistoryFeatures& features, EmbeddedProposers proposers,
                          const Context& context) {
  return [&features, proposers, &context](Step step, const AnswerRule& rule) {
    const GraphView& graph = features.graph();
    const Csr& known = rule.include_known ? graph.no_links() : graph.known(end_of(step));
    return std::make_unique<PairSearch>(features, proposers,
                                        Eligibility{known, rule.allowed, end_of(step)}, context);
  };
}

std::vector<Ranking> EmbeddedProposers::propose(const GraphView& graph, std::span<const Id> anchors,
                                                LinkEnd role, Index count, const Allowed& allowed,
                                                const Context& context,
                                                LinkSearchConfig config) const {
  std::vector<Ranking> best;
  if (ranking != nullptr)
    best = ranking->proposals(anchors, role, count, allowed, context, config.index);
  if (first_stage == nullptr) return best;
  best.resize(anchors.size());
  // Beside the ranking vectors, the first stage adds only what attributes tell it.
  Array<Id> places = all_ids(std::ssize(anchors));
  if (graph.attributes.count() == 0) std::erase_if(places, [&](Id k) { return !best[k].empty(); });
  if (places.empty()) return best;
  config.index_alone = true;
  config.max_exact_pairs = 0;  // the walks propose what its paths would
  const std::vector<Ranking> found = first_stage->best_links(
      picked(anchors, places), count, {graph.neighbour_rows(), allowed}, config, context);
  for (std::size_t k = 0; k < places.size(); ++k)
    best[places[k]] = in_turns(best[places[k]], found[k]);
  return best;
}

}  // namespace graphkeel
