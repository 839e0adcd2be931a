#include "links/rerank/pair_search.hpp"

#include "links/candidates/shortlist.hpp"

namespace graphkeel {
namespace {

class PairSearch final : public StepSearch {
 public:
  PairSearch(const HistoryFeatures& features, const LinkPredictor* first_stage,
             const Eligibility& rule, const Context& context)
      : features_(features),
        first_stage_(first_stage),
        rule_(rule),
        pool_(features.history(), rule),
        context_(context) {}

  const CandidatePool& pool() const override { return pool_; }

  void describe(std::span<const Id> anchors, Index listed, const Chooser& choose,
                const Visitor& visit) const override {
    std::vector<Ranking> embedded;
    if (first_stage_ != nullptr) {
      embedded = embedded_proposals(*first_stage_, features_.graph(), anchors, kEmbeddedProposals,
                                    rule_.allowed, context_);
    }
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
  const LinkPredictor* first_stage_;
  Eligibility rule_;
  CandidatePool pool_;
  const Context& context_;
};

}  // namespace

SearchMaker pair_searches(const HistoryFeatures& features, const LinkPredictor* first_stage,
                          const Context& context) {
  return [&features, first_stage, &context](Step step, const AnswerRule& rule) {
    const GraphView& graph = features.graph();
    const Csr& known = rule.include_known ? graph.no_links() : graph.known(end_of(step));
    return std::make_unique<PairSearch>(features, first_stage,
                                        Eligibility{known, rule.allowed, end_of(step)}, context);
  };
}

std::vector<Ranking> embedded_proposals(const LinkPredictor& first_stage, const GraphView& graph,
                                        std::span<const Id> anchors, Index count,
                                        const Allowed& allowed, const Context& context,
                                        LinkSearchConfig config) {
  config.index_alone = true;
  config.max_exact_pairs = 0;  // the walks propose what its paths would
  return first_stage.best_links(anchors, count, {graph.neighbours(), allowed}, config, context);
}

}  // namespace graphkeel
