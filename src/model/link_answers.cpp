#include "model/link_answers.hpp"

#include <algorithm>
#include <utility>

#include "core/permutation.hpp"
#include "model/evidence.hpp"

namespace graphkeel {
namespace {

class LinkSearch {
 public:
  LinkSearch(const ModelData& model, const Allowed& allowed, Index count, float popularity)
      : model_(model),
        graph_(*model.graph),
        neighbours_(adjacency(graph_)),
        allowed_(allowed),
        count_(std::min<Index>(count, graph_.size())),
        popularity_(popularity) {}

  std::vector<Ranking> exact(std::span<const Id> sources) const {
    std::vector<Ranking> best(sources.size());
    const auto scorer = [&](std::span<const Id> block, View scores) {
      model_.predictor->link_rows(block, popularity_, scores, model_.context);
    };
    for_score_rows(sources, graph_.size(), scorer, model_.context,
                   [&](Index i, std::span<float> scores) {
                     exclude_others(allowed_, scores);
                     for (Id node = 0; !graph_.node_type.empty() && node < graph_.size(); ++node) {
                       if (!graph_.may_link(sources[i], node)) scores[node] = kExcluded;
                     }
                     scores[sources[i]] = kExcluded;
                     for (Id linked : neighbours_.row(sources[i])) scores[linked] = kExcluded;
                     best[i] = best_of(scores, count_);
                   });
    return best;
  }

  std::vector<Ranking> reranked(std::span<const Id> sources) const {
    std::vector<Ranking> best(sources.size());
    const FactorisedScore factors = model_.predictor->link_factors(popularity_, model_.context);
    for (Index type = 0; type < std::ssize(graph_.schema.node_types); ++type) {
      std::vector<Id> positions = all_ids(std::ssize(sources));
      std::vector<Id> targets = all_ids(graph_.size());
      std::erase_if(positions, [&](Id i) { return graph_.type_of(sources[i]) != type; });
      std::erase_if(targets, [&](Id node) {
        return !allows(node) ||
               !graph_.schema.joins(static_cast<NodeType>(type), graph_.type_of(node));
      });
      if (!positions.empty())
        rerank(sources, positions, IvfIndex(factors, targets, model_.context), best);
    }
    return best;
  }

 private:
  bool allows(Id node) const { return allowed_.empty() || allowed_[node] != 0; }
  Index listed() const { return 50 + 2 * count_; }

  void rerank(std::span<const Id> sources, std::span<const Id> positions, const IvfIndex& index,
              std::vector<Ranking>& best) const {
    constexpr Index kBatchPairs = 1 << 22;
    const Context& context = model_.context;
    const Stopwatch clock;
    const Index batch = chunk_count(kBatchPairs, 2 * listed());
    for (Index first = 0; first < std::ssize(positions); first += batch) {
      const auto part = positions.subspan(first, std::min(batch, std::ssize(positions) - first));
      const std::vector<Id> asked = picked(sources, part);
      std::vector<Index> counts;
      for (Id source : asked) counts.push_back(listed() + neighbours_.count(source) + 1);
      const std::vector<Ranking> near = index.search(asked, counts);
      std::vector<std::vector<Id>> lists(asked.size());
      context.for_each(std::ssize(asked), 64,
                       [&](Index i) { lists[i] = shortlist(asked[i], near[i]); });

      std::vector<Pair> pairs;
      for (std::size_t i = 0; i < asked.size(); ++i) {
        for (Id target : lists[i]) pairs.push_back({asked[i], target});
      }
      const std::vector<float> scores = model_.predictor->link_scores(pairs, popularity_, context);
      std::size_t next = 0;
      for (std::size_t i = 0; i < asked.size(); next += lists[i++].size()) {
        best[part[i]] = best_of(std::span(scores).subspan(next, lists[i].size()), count_);
        for (Scored& answer : best[part[i]]) answer.id = lists[i][answer.id];
      }
      context.report({"ranking", first + std::ssize(part), std::ssize(positions), clock.seconds()});
    }
  }

  bool is_new(Id source, Id target) const {
    return target != source && !neighbours_.has({source, target});
  }

  std::vector<Id> shortlist(Id source, const Ranking& near) const {
    std::vector<Id> list;
    for (auto next = near.begin(); next != near.end() && std::ssize(list) < listed(); ++next) {
      if (is_new(source, next->id)) list.push_back(next->id);
    }
    std::ranges::copy(two_hop(source), std::back_inserter(list));
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    return list;
  }

  /// The unlinked nodes with the highest resource-allocation index.
  std::vector<Id> two_hop(Id source) const {
    constexpr Index kMaxHubDegree = 1000;  // a larger one says almost nothing, at great cost
    if (graph_.bipartite()) return {};
    thread_local std::vector<float> shares;  // all zero between calls
    shares.resize(std::max<std::size_t>(shares.size(), graph_.size()));
    std::vector<Id> reached;
    for (Id middle : neighbours_.row(source)) {
      if (neighbours_.count(middle) > kMaxHubDegree) continue;
      for (Id target : neighbours_.row(middle)) {
        if (shares[target] == 0) reached.push_back(target);
        shares[target] += 1 / static_cast<float>(neighbours_.count(middle));
      }
    }
    for (Id linked : neighbours_.row(source)) shares[linked] = 0;
    shares[source] = 0;
    std::vector<float> scores;
    for (Id target : reached) {
      const float share = std::exchange(shares[target], 0);
      scores.push_back(share > 0 && allows(target) && graph_.may_link(source, target) ? share
                                                                                      : kExcluded);
    }
    std::vector<Id> strongest;
    for (const Scored& found : best_of(scores, listed())) strongest.push_back(reached[found.id]);
    return strongest;
  }

  const ModelData& model_;
  const GraphData& graph_;
  Csr neighbours_;
  const Allowed& allowed_;
  Index count_;
  float popularity_;
};

}  // namespace

std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed, float popularity, Index max_exact_pairs) {
  const LinkSearch search(model, allowed, count, popularity);
  return std::ssize(sources) * model.graph->size() <= max_exact_pairs ? search.exact(sources)
                                                                      : search.reranked(sources);
}

Table Model::predict_links(const Query& query) const {
  check_query(query);
  const ModelData& model = *data_;
  const GraphData& graph = *model.graph;
  const auto popularity = static_cast<float>(query.popularity);
  std::vector<ScoredPair> answers;
  if (query.pairs) {
    const std::vector<Pair> pairs = read_pairs(*query.pairs, graph, NameKind::node);
    answers = with_scores(pairs, model.predictor->link_scores(pairs, popularity, model.context));
  } else {
    const Allowed allowed = allowed_by(query, graph, NameKind::node);
    const auto ranker = [&](std::span<const Id> sources, Index count) {
      return best_links(model, sources, count, allowed, popularity);
    };
    answers = ranked_pairs(model, query, ranker, true);
  }
  const bool whole_graph =
      query.top > 0 && !query.node && !query.candidates && model.first_asked == 0;
  std::vector<double> chances;
  for (auto& [pair, score] : answers) {
    if (whole_graph) pair = graph.as_given(pair);
    const bool same_side = graph.bipartite() && !graph.may_link(pair.first, pair.second);
    chances.push_back(same_side ? 0 : model.links.chance(score));
  }
  Table table{{id_column("source", graph.nodes, answers, &Pair::first),
               id_column("target", graph.nodes, answers, &Pair::second),
               {"score", std::move(chances)}}};
  const auto* weigher = query.pairs ? model.predictor->as<WeightPredictor>() : nullptr;
  if (const auto guesses = weigher != nullptr
                               ? weigher->link_weights(pairs_of(answers), model.context)
                               : std::nullopt) {
    table.columns.push_back(
        score_column("weight", with_scores(pairs_of(answers), guesses->likeliest)));
    table.columns.push_back(
        score_column("expected_weight", with_scores(pairs_of(answers), guesses->expected)));
  }
  if (query.explain) add_evidence(table, graph, pairs_of(answers));
  return table;
}

}  // namespace graphkeel
