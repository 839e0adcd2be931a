#include "links/relations/triple_predictor.hpp"

namespace graphkeel {
namespace {

class RelationPopularity final : public TriplePredictor {
 public:
  explicit RelationPopularity(const GraphView& graph) : graph_(graph), lists_(graph.lists()) {}

  Array<float> scores(std::span<const Triple> triples, float, const Context&) const override {
    Array<float> all;
    for (const auto [source, relation, target] : triples)
      all.push_back(links_of({target, step_from(graph_.schema, relation, LinkEnd::target)}));
    return all;
  }

  std::vector<Ranking> search(std::span<const LinkQuery> queries, Index count,
                              const AnswerRule& rule, const Context&) const override {
    std::vector<Ranking> best(queries.size());
    for (const auto& [step, asked] : queries_by_step(queries)) {
      const Allowed allowed = rule.allowed_for(graph_, step);
      Ranking pool;
      for (Id node = 0; node < graph_.size(); ++node) {
        if (allowed[node] != 0)
          pool.push_back({node, links_of({node, step_back(graph_.schema, step)})});
      }
      std::ranges::sort(pool, ranks_before);
      for (Id k : asked.positions) {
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
  const AnswerLists& lists_;
};

}  // namespace

std::unique_ptr<TriplePredictor> relation_popularity(const GraphView& graph) {
  return std::make_unique<RelationPopularity>(graph);
}

Allowed AnswerRule::allowed_for(const GraphData& graph, Step step) const {
  const NodeType type = type_after(graph.schema, step);
  Allowed of_type = allowed.empty() ? Allowed(graph.size(), 1) : allowed;
  for (Id node = 0; node < graph.size(); ++node)
    of_type[node] &= graph.type_of(node) == type ? 1 : 0;
  return of_type;
}

std::map<Step, StepQueries> queries_by_step(std::span<const LinkQuery> queries) {
  std::map<Step, StepQueries> groups;
  for (Id k = 0; k < std::ssize(queries); ++k) {
    groups[queries[k].step].positions.push_back(k);
    groups[queries[k].step].anchors.push_back(queries[k].node);
  }
  return groups;
}

}  // namespace graphkeel
