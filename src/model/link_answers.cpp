#include "model/link_answers.hpp"

#include <algorithm>
#include <utility>

#include "model/evidence.hpp"
#include "model/link_search.hpp"

namespace graphkeel {

std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed, float popularity, Index max_exact_pairs) {
  const LinkSearchConfig config{.popularity = popularity, .max_exact_pairs = max_exact_pairs};
  return search_links(*model.predictor, adjacency(*model.graph), sources, count, allowed, config,
                      model.context);
}

namespace {

/// For a model that measured none: from the odds against a random pair, which overstate the best.
std::vector<double> rough_rates(const ModelData& model, std::span<const ScoredPair> pairs) {
  const auto links = static_cast<double>(model.graph->link_count());
  const double density = links / std::max(possible_pairs(*model.graph) - links, 1.0);
  std::vector<double> rates;
  for (const ScoredPair& each : pairs) {
    const double chance = model.links.chance(each.score);
    rates.push_back(density * chance / (1 - chance));
  }
  return rates;
}

Column probability_column(const ModelData& model, PairContext& context, const Query& query,
                          std::vector<ScoredPair> answers) {
  if (model.link_rate.empty()) {
    model.context.note(
        "Warning: this model's probabilities were not measured on held-back links, and the highest "
        "may be several times too high. Fit it again, from the start and with links to hold back.");
  }
  if (query.popularity != 1) {  // which changes the order, not the truth
    const std::vector<Pair> pairs = pairs_of(answers);
    answers = with_scores(pairs, model.predictor->link_scores(pairs, 1, model.context));
  }
  return {"probability", link_probabilities(model, context, answers, query.missing_share)};
}

}  // namespace

std::vector<double> link_probabilities(const ModelData& model, PairContext& context,
                                       std::span<const ScoredPair> pairs, double missing_share) {
  std::vector<double> chances =
      model.link_rate.empty() ? rough_rates(model, pairs) : model.link_rate.of(context, pairs);
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const Pair pair = pairs[p].pair;
    chances[p] = model.graph->may_link(pair.first, pair.second)
                     ? link_probability(chances[p], missing_share)
                     : 0;
    if (context.known().has(pair)) chances[p] = 1;
  }
  return chances;
}

Table Model::predict_links(const Query& query) const {
  check_query(query);
  const ModelData& model = *data_;
  const GraphData& graph = *model.graph;
  const auto popularity = static_cast<float>(query.popularity);
  std::optional<PairContext> context;
  if (query.probability) context.emplace(*model.predictor, model.context);
  std::vector<ScoredPair> answers;
  if (query.pairs) {
    const std::vector<Pair> pairs = read_pairs(*query.pairs, graph, NameKind::node);
    answers = with_scores(pairs, model.predictor->link_scores(pairs, popularity, model.context));
  } else {
    const Allowed allowed = allowed_by(query, graph, NameKind::node);
    const auto ranker = [&](std::span<const Id> sources, Index count) {
      std::vector<Ranking> best = best_links(model, sources, count, allowed, popularity);
      if (context && allowed.empty() && popularity == 1 && count >= PairContext::kBestScores) {
        for (std::size_t i = 0; i < sources.size(); ++i) context->offer(sources[i], best[i]);
      }
      return best;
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
  if (context) table.columns.push_back(probability_column(model, *context, query, answers));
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
