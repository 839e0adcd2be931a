#include "model/answers/link_answers.hpp"

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "ingest/graph/typed_rows.hpp"
#include "links/relations/relation_head.hpp"
#include "model/answers/link_output.hpp"
#include "model/answers/query_sides.hpp"
#include "model/answers/triple_answers.hpp"

namespace graphkeel {
namespace {

/// known_links(), and those that the fit left out as false. Only the rows of `asked` may be filled.
std::shared_ptr<const Csr> settled_links(const ModelData& model, LinkEnd end,
                                         std::span<const Id> asked) {
  const GraphView& graph = *model.graph;
  // A reranker has all of the graph's at hand anyway.
  const bool few =
      100 * std::ssize(asked) < graph.size() && (graph.one_way() || !model.pairs.scorer.reranker);
  if (!few && model.verdicts.rejected.empty()) return {model.graph, &graph.known(end)};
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
  return std::make_shared<const Csr>(std::move(known));
}

}  // namespace

std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed, float popularity, Index max_exact_pairs) {
  const LinkSearchConfig config{.popularity = popularity, .max_exact_pairs = max_exact_pairs};
  return model.pairs.scorer.predictor().best_links(
      sources, count, {*settled_links(model, LinkEnd::source, sources), allowed}, config,
      model.context);
}

namespace {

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
  const GraphView& graph = *model.graph;
  const std::vector<Id> nodes = asking_nodes(model, query);
  const LinkEnd role = query.incoming ? LinkEnd::target : LinkEnd::source;
  const auto settled = query.include_known ? nullptr : settled_links(model, role, nodes);
  const Eligibility rule = {settled ? *settled : graph.no_links(), allowed, role};
  const LinkSearchConfig config{.popularity = static_cast<float>(query.popularity)};
  const bool usual = allowed.empty() && query.popularity == 1 && !query.include_known;
  const auto ranker = [&](std::span<const Id> asked, Index count) {
    std::vector<Ranking> best =
        model.pairs.scorer.predictor().best_links(asked, count, rule, config, model.context);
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

/// The answers about the query's `pairs`, or else its lists among the `allowed` nodes.
Table link_table(const ModelData& model, const Query& query, std::span<const Pair> pairs,
                 const Allowed& allowed) {
  const GraphData& graph = *model.graph;
  std::optional<PairContext> context;
  if (query.probability) context.emplace(model.pairs.scorer, model.context);
  std::vector<ScoredTriple> answers = as_triples(
      query.pairs
          ? with_scores(pairs, model.pairs.scorer.predictor().link_scores(
                                   pairs, static_cast<float>(query.popularity), model.context))
          : ranked_links(model, query, allowed, context));
  for (auto& [link, score] : answers) {
    if (graph.bipartite() && !graph.may_link(link.source, link.target)) score = kExcluded;
  }
  return link_output(model, query, std::move(answers), context ? &*context : nullptr);
}

}  // namespace

std::vector<ScoredTriple> as_triples(std::span<const ScoredPair> pairs) {
  std::vector<ScoredTriple> triples;
  for (const auto& [pair, score] : pairs) triples.push_back({{pair.first, 0, pair.second}, score});
  return triples;
}

Table Model::predict_links(const Query& query) const {
  require_job(*data_, Job::links);
  const ModelData& model = *data_;
  const GraphData& graph = *model.graph;
  check_query(query, graph.typed());
  if (query.relation) require_relation(graph, *query.relation);
  if (graph.typed()) return link_output(model, query, answer_triples(model, query));
  if (query.pairs) {
    return answer_with_sides(read_pairs(*query.pairs, graph, NameKind::node), model,
                             [&](const ModelData& sided, std::span<const Pair> pairs) {
                               return link_table(sided, query, pairs, {});
                             });
  }
  const Allowed allowed = allowed_ends(query, graph);
  return link_table(with_sides_of(query, allowed, model), query, {}, allowed);
}

}  // namespace graphkeel
