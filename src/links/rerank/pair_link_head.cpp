#include "links/rerank/pair_link_head.hpp"

#include <algorithm>

namespace graphkeel {

Array<float> PairLinkHead::scores(std::span<const Triple> triples, float popularity,
                                  const Context& context) const {
  Array<Pair> pairs;
  for (const Triple triple : triples) pairs.push_back({triple.source, triple.target});
  return scorer.predictor().link_scores(pairs, popularity, context);
}

std::vector<Ranking> PairLinkHead::search(std::span<const LinkQuery> queries, Index count,
                                          const AnswerRule& rule, const Context& context) const {
  const GraphView& graph = *scorer.graph;
  std::vector<Ranking> best(queries.size());
  for (const auto& [step, asked] : queries_by_step(queries)) {
    // One relation's links and types are those of the graph.
    const bool is_one = !graph.heterogeneous();
    const Csr of_step = is_one || rule.include_known ? Csr() : graph.lists().of_step(step);
    const PatchedRows known = rule.include_known ? graph.base().no_links()
                              : is_one           ? graph.known_rows(end_of(step))
                                                 : of_step;
    const Allowed of_type = is_one ? Allowed() : rule.allowed_for(graph, step);
    std::vector<Ranking> found = scorer.predictor().best_links(
        asked.anchors, count, {known, is_one ? rule.allowed : of_type, end_of(step)},
        rule.is_request ? LinkSearchConfig::of_requests(rule.popularity)
                        : LinkSearchConfig{.popularity = rule.popularity},
        context);
    for (std::size_t k = 0; k < found.size(); ++k) best[asked.positions[k]] = std::move(found[k]);
  }
  return best;
}

Array<double> PairLinkHead::probabilities(std::span<const ScoredTriple> links, double missing_share,
                                          const Context& context) const {
  PairContext fresh(scorer, context);
  return probabilities(fresh, links, missing_share);
}

Array<double> PairLinkHead::probabilities(PairContext& searched,
                                          std::span<const ScoredTriple> links,
                                          double missing_share) const {
  const GraphData& graph = *scorer.graph;
  Array<ScoredPair> pairs;
  for (const auto [link, score] : links)
    pairs.push_back({{link.source, link.target}, std::max(score, -1e4F)});
  Array<double> chances;
  if (rate.empty()) {  // from the odds against a random pair, which overstate the best
    const auto count = static_cast<double>(graph.link_count());
    const double density = count / std::max(possible_pairs(graph) - count, 1.0);
    for (const ScoredPair& each : pairs) {
      const double chance = platt.chance(each.score);
      chances.push_back(link_probability(density * chance / (1 - chance), missing_share));
    }
  } else {
    chances = rate.probabilities(searched, pairs, missing_share, first_new);
  }
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const Pair pair = pairs[p].pair;
    if (!graph.may_link(pair.first, pair.second)) chances[p] = 0;
    if (searched.is_certain(pair)) chances[p] = 1;
  }
  return chances;
}

}  // namespace graphkeel
