#include "links/relations/triple_predictor.hpp"

#include "graph/link_lists.hpp"
#include "links/rerank/link_search.hpp"

namespace graphkeel {
namespace {

class ByRelation final : public TriplePredictor {
 public:
  ByRelation(const GraphData& graph, const Predictor& predictor)
      : graph_(graph), predictor_(predictor), lists_(graph) {}

  std::vector<float> scores(std::span<const Triple> triples, float popularity,
                            const Context& context) const override {
    std::vector<Pair> pairs;
    for (const Triple triple : triples) pairs.push_back({triple.source, triple.target});
    return predictor_.link_scores(pairs, popularity, context);
  }

  std::vector<Ranking> search(std::span<const LinkQuery> queries, Index count,
                              const AnswerRule& rule, const Context& context) const override {
    std::vector<Ranking> best(queries.size());
    for (const auto& [step, positions] : positions_by_step(queries)) {
      Allowed allowed = rule.allowed.empty() ? Allowed(graph_.size(), 1) : rule.allowed;
      for (Id node = 0; node < graph_.size(); ++node) {
        if (graph_.type_of(node) != type_after(graph_.schema, step)) allowed[node] = 0;
      }
      std::vector<Id> anchors;
      for (Id k : positions) anchors.push_back(queries[k].node);
      std::vector<Ranking> found =
          search_links(predictor_, rule.include_known ? no_links(graph_) : lists_.of_step(step),
                       anchors, count, allowed,
                       {.popularity = rule.popularity,
                        .role = is_incoming(step) ? LinkEnd::target : LinkEnd::source},
                       context);
      for (std::size_t k = 0; k < positions.size(); ++k) best[positions[k]] = std::move(found[k]);
    }
    return best;
  }

 private:
  const GraphData& graph_;
  const Predictor& predictor_;
  AnswerLists lists_;
};

class RelationPopularity final : public TriplePredictor {
 public:
  explicit RelationPopularity(const GraphData& graph) : graph_(graph), lists_(graph) {}

  std::vector<float> scores(std::span<const Triple> triples, float, const Context&) const override {
    std::vector<float> all;
    for (const auto [source, relation, target] : triples)
      all.push_back(links_of({target, step_from(graph_.schema, relation, LinkEnd::target)}));
    return all;
  }

  std::vector<Ranking> search(std::span<const LinkQuery> queries, Index count,
                              const AnswerRule& rule, const Context&) const override {
    std::vector<Ranking> best(queries.size());
    for (const auto& [step, positions] : positions_by_step(queries)) {
      Ranking pool;
      for (Id node = 0; node < graph_.size(); ++node) {
        if (graph_.type_of(node) == type_after(graph_.schema, step) &&
            (rule.allowed.empty() || rule.allowed[node] != 0))
          pool.push_back({node, links_of({node, step_back(graph_.schema, step)})});
      }
      std::ranges::sort(pool, ranks_before);
      for (Id k : positions) {
        for (auto next = pool.begin(); next != pool.end() && std::ssize(best[k]) < count; ++next) {
          if (next->id != queries[k].node &&
              (rule.include_known || !lists_.has(queries[k], next->id)))
            best[k].push_back(*next);
        }
      }
    }
    return best;
  }

 private:
  float links_of(LinkQuery query) const { return static_cast<float>(lists_.answers(query).size()); }

  const GraphData& graph_;
  AnswerLists lists_;
};

}  // namespace

std::unique_ptr<TriplePredictor> by_relation(const GraphData& graph, const Predictor& predictor) {
  return std::make_unique<ByRelation>(graph, predictor);
}

std::unique_ptr<TriplePredictor> relation_popularity(const GraphData& graph) {
  return std::make_unique<RelationPopularity>(graph);
}

std::map<Step, std::vector<Id>> positions_by_step(std::span<const LinkQuery> queries) {
  std::map<Step, std::vector<Id>> positions;
  for (Id k = 0; k < std::ssize(queries); ++k) positions[queries[k].step].push_back(k);
  return positions;
}

}  // namespace graphkeel
