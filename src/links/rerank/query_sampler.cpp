#include "links/rerank/query_sampler.hpp"

#include <cmath>

#include "graph/link_lists.hpp"

namespace graphkeel {

namespace {

class QuerySampler {
 public:
  QuerySampler(const HistoryFeatures& features, const LinkSplit& hidden,
               const Predictor* first_stage, Random random, const RerankerFitConfig& config,
               const Context& context)
      : features_(features),
        graph_(features.graph()),
        hidden_(hidden),
        first_stage_(first_stage),
        random_(random),
        config_(config),
        context_(context),
        allowed_(first_stage != nullptr ? predictable_nodes(graph_) : linked_nodes(graph_)) {}

  std::vector<QueryPairs> draw(Index count) {
    std::vector<QueryPairs> queries;
    const double incoming = graph_.oriented() ? config_.incoming_share : 0;
    // Even where nothing repeats, a few queries must show that.
    const double repeats =
        !graph_.timed() ? 0 : config_.repeat_share / (hidden_.repeats.empty() ? 4 : 1);
    for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
      for (const bool with_known : {false, true}) {
        const double share = (role == LinkEnd::target ? incoming : 1 - incoming) *
                             (with_known ? repeats : 1 - repeats);
        if (share > 0) add_queries(role, with_known, std::llround(share * count), queries);
      }
    }
    return queries;
  }

 private:
  void add_queries(LinkEnd role, bool with_known, Index count, std::vector<QueryPairs>& queries) {
    std::vector<Pair> links = with_known ? hidden_.all_pairs() : hidden_.pairs;
    std::erase_if(links,
                  [&](Pair link) { return !allowed_[link.first] || !allowed_[link.second]; });
    const Csr answers = links_by_node(graph_, links, role);
    const std::vector<Id> anchors = sample(answers.filled_rows(), count, random_);
    const Csr known = with_known ? no_links(graph_) : known_links(graph_, role);
    const Retriever retriever(features_, {role, known, allowed_});
    std::vector<Ranking> embedded;
    if (first_stage_ != nullptr) {
      embedded = embedded_proposals(*first_stage_, features_.history(), anchors,
                                    RerankConfig().embedded, allowed_, context_);
    }
    const auto lists = retriever.shortlists(anchors, config_.shortlist, embedded, context_);
    const std::uint64_t seed = random_.word();
    const std::size_t first = queries.size();
    queries.resize(first + anchors.size());
    context_.for_each(std::ssize(anchors), 8, [&](Index i) {
      const Id anchor = anchors[i];
      QueryPairs& query = queries[first + i];
      Random random(seed, "reranker query", i);
      const std::span<const Id> right = answers.row(anchor);
      for (Id other : sample(std::vector(right.begin(), right.end()), config_.max_right, random))
        query.pairs.push_back(retriever.pair_of(anchor, other));
      query.right = std::ssize(query.pairs);
      query.counts.assign(query.right, 1);
      for (const SampledCandidate& wrong : retriever.sample(anchor, lists[i], random)) {
        if (answers.has({anchor, wrong.id})) continue;
        query.pairs.push_back(retriever.pair_of(anchor, wrong.id));
        query.counts.push_back(wrong.weight);
      }
    });
  }

  const HistoryFeatures& features_;
  const GraphData& graph_;
  const LinkSplit& hidden_;
  const Predictor* first_stage_;
  Random random_;
  const RerankerFitConfig& config_;
  const Context& context_;
  Allowed allowed_;
};

}  // namespace

std::vector<QueryPairs> sample_queries(const HistoryFeatures& features, const LinkSplit& hidden,
                                       const Predictor* first_stage, Index count, Random random,
                                       const RerankerFitConfig& config, const Context& context) {
  return QuerySampler(features, hidden, first_stage, random, config, context).draw(count);
}

}  // namespace graphkeel
