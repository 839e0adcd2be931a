#include "model/answers/link_answers.hpp"

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "graph/link_lists.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/typed_rows.hpp"
#include "links/relations/relation_stage.hpp"
#include "links/rerank/link_search.hpp"
#include "model/answers/evidence.hpp"
#include "model/answers/query_sides.hpp"
#include "model/answers/triple_answers.hpp"

namespace graphkeel {
namespace {

/// known_links(), and those that the fit left out as false. Only the rows of `asked` may be filled.
Csr settled_links(const ModelData& model, LinkEnd end, std::span<const Id> asked) {
  const GraphData& graph = *model.graph;
  const bool few = 100 * std::ssize(asked) < graph.size();
  if (!few && model.verdicts.rejected.empty()) return known_links(graph, end);
  std::vector<std::uint8_t> wanted(graph.size());
  for (Id node : asked) wanted[node] = 1;
  std::vector<Pair> cells;
  const auto add = [&](Pair link) {
    if (wanted[link.first] && (!graph.one_way() || end == LinkEnd::source)) cells.push_back(link);
    if (wanted[link.second] && (!graph.one_way() || end == LinkEnd::target))
      cells.push_back(reversed(link));
  };
  const std::span<const Pair> ends = graph.links.ends;
  for (Index row = 0; row < std::ssize(ends); ++row) {
    const auto [a, b] = ends[row];
    if ((wanted[a] | wanted[b]) != 0 && graph.shows(row)) add({a, b});
  }
  for (const auto [source, relation, target] : model.verdicts.rejected) add({source, target});
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  Csr known{.cols = graph.size()};
  known.offsets.reserve(graph.size() + 1);
  auto cell = cells.begin();
  for (Id node = 0; node < graph.size(); ++node) {
    for (; cell != cells.end() && cell->first == node; ++cell) known.add(cell->second, 1);
    known.end_row();
  }
  return known;
}

}  // namespace

std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed, float popularity, Index max_exact_pairs) {
  const LinkSearchConfig config{.popularity = popularity, .max_exact_pairs = max_exact_pairs};
  return search_links(*model.predictor, settled_links(model, LinkEnd::source, sources), sources,
                      count, allowed, config, model.context);
}

namespace {

/// For a model that measured none: from the odds against a random pair, which overstate the best.
std::vector<double> rough_probabilities(const ModelData& model, std::span<const ScoredPair> pairs,
                                        double missing_share) {
  const auto links = static_cast<double>(model.graph->link_count());
  const double density = links / std::max(possible_pairs(*model.graph) - links, 1.0);
  std::vector<double> chances;
  for (const ScoredPair& each : pairs) {
    const double chance = model.links.chance(each.score);
    chances.push_back(link_probability(density * chance / (1 - chance), missing_share));
  }
  return chances;
}

/// The nodes that ask. Across two sides, a direction leaves only those of one.
std::vector<Id> asking_nodes(const ModelData& model, const Query& query) {
  const GraphData& graph = *model.graph;
  if (query.incoming && !graph.oriented())
    fail<UsageError>("--incoming needs a model that was fitted with --directed or --bipartite.");
  std::vector<Id> nodes =
      model.has_new_events && !query.node ? all_ids(graph.size()) : asked_nodes(model, query);
  if (!graph.bipartite() || (!graph.directed() && !query.incoming)) return nodes;
  std::erase_if(nodes, [&](Id node) { return (graph.side_of(node) == 1) != query.incoming; });
  if (nodes.empty()) {
    fail<UsageError>("{} on the side of the {}, so {} --incoming.",
                     query.node ? fmt::format("'{}' is", *query.node) : "Every new node is",
                     query.incoming ? "sources" : "targets", query.incoming ? "drop" : "ask with");
  }
  return nodes;
}

/// What `top` or `per_node` asks for, each pair from its source if it has a direction.
std::vector<ScoredPair> ranked_links(const ModelData& model, const Query& query,
                                     const Allowed& allowed, std::optional<PairContext>& context) {
  const GraphData& graph = *model.graph;
  const std::vector<Id> nodes = asking_nodes(model, query);
  const LinkSearchConfig config{.popularity = static_cast<float>(query.popularity),
                                .role = query.incoming ? LinkEnd::target : LinkEnd::source};
  const Csr known =
      query.include_known ? no_links(graph) : settled_links(model, config.role, nodes);
  const bool usual = allowed.empty() && query.popularity == 1 && !query.include_known;
  const auto ranker = [&](std::span<const Id> asked, Index count) {
    std::vector<Ranking> best =
        search_links(*model.predictor, known, asked, count, allowed, config, model.context);
    if (context && usual && count >= PairContext::kBestScores) {
      for (std::size_t i = 0; i < asked.size(); ++i) context->offer(asked[i], best[i]);
    }
    return best;
  };
  std::vector<ScoredPair> answers = ranked_pairs(nodes, query, ranker, !graph.one_way());
  const bool whole_graph = query.top > 0 && !query.candidates && std::ssize(nodes) == graph.size();
  for (auto& [pair, score] : answers) {
    if (query.incoming) pair = reversed(pair);
    if (whole_graph) pair = graph.as_given(pair);
  }
  return answers;
}

}  // namespace

std::string probability_span(const ModelData& model) {
  const double span = model.relations ? model.relations->parts().span : model.link_rate.span();
  if (span == 0) return "";
  const GraphData& graph = *model.graph;
  return fmt::format("the {} after {}", span_text(graph, span),
                     time_text(graph, std::ranges::max(graph.links.times)));
}

std::vector<double> link_probabilities(const ModelData& model, PairContext& context,
                                       std::span<const ScoredPair> pairs, double missing_share) {
  const Id first_new = model.tensors.span<Id>("trained_nodes", 1)[0];
  std::vector<double> chances =
      model.link_rate.empty()
          ? rough_probabilities(model, pairs, missing_share)
          : model.link_rate.probabilities(context, pairs, missing_share, first_new);
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const Pair pair = pairs[p].pair;
    if (!model.graph->may_link(pair.first, pair.second)) chances[p] = 0;
    if (context.known().has(pair)) chances[p] = 1;
  }
  return chances;
}

void note_probability_span(const ModelData& model, const Query& query) {
  if (const std::string span = probability_span(model); !span.empty()) {
    model.context.note(fmt::format("A probability is that of an event in {}.{}", span,
                                   query.missing_share == Query().missing_share
                                       ? ""
                                       : " --missing-share does not apply to events."));
  }
}

Column probability_column(const ModelData& model, PairContext& context, const Query& query,
                          std::vector<ScoredPair> answers) {
  if (model.link_rate.empty()) {
    model.context.note(
        "Warning: this model's probabilities were not measured on held-back links, and the highest "
        "may be several times too high. Fit it again, from the start, with links to hold back.");
  }
  note_probability_span(model, query);
  if (query.popularity != 1) {  // which changes the order, not the truth
    const std::vector<Pair> pairs = pairs_of(answers);
    answers = with_scores(pairs, model.predictor->link_scores(pairs, 1, model.context));
  }
  return {"probability", link_probabilities(model, context, answers, query.missing_share)};
}

namespace {

/// The answers about the query's `pairs`, or else its lists among the `allowed` nodes.
Table link_table(const ModelData& model, const Query& query, std::span<const Pair> pairs,
                 const Allowed& allowed) {
  const GraphData& graph = *model.graph;
  std::optional<PairContext> context;
  if (query.probability) context.emplace(graph, *model.predictor, model.context);
  std::vector<ScoredPair> answers;
  if (query.pairs) {
    answers = with_scores(pairs, model.predictor->link_scores(
                                     pairs, static_cast<float>(query.popularity), model.context));
  } else {
    answers = ranked_links(model, query, allowed, context);
  }
  std::vector<double> chances;
  for (const auto& [pair, score] : answers) {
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

}  // namespace

Table Model::predict_links(const Query& query) const {
  require_job(*data_, Job::links);
  const ModelData& model = *data_;
  const GraphData& graph = *model.graph;
  check_query(query, graph.typed());
  if (query.relation) require_relation(graph, *query.relation);
  if (graph.typed()) return triple_table(model, query, answer_triples(model, query));
  if (query.pairs) {
    return answer_with_sides(read_pairs(*query.pairs, graph, NameKind::node), model,
                             [&](const ModelData& sided, std::span<const Pair> pairs) {
                               return link_table(sided, query, pairs, {});
                             });
  }
  const Allowed allowed = allowed_by(query, graph, NameKind::node);
  return link_table(with_sides_of(query, allowed, model), query, {}, allowed);
}

}  // namespace graphkeel
