#include "model/answers/link_answers.hpp"

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/answer_cache.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/link_output.hpp"
#include "model/answers/query_sides.hpp"
#include "model/answers/triple_answers.hpp"

namespace graphkeel {
namespace {

std::vector<Ranking> search_links(const ModelData& model, std::span<const Id> anchors, Index count,
                                  const Eligibility& rule, const Exclusions& excluded,
                                  const LinkSearchConfig& config) {
  const auto search = [&](std::span<const Id> asked, Index each) {
    return model.pairs.scorer.predictor().best_links(asked, each, rule, config, model.context);
  };
  if (excluded.empty()) return search(anchors, count);
  return without_excluded(
      std::ssize(anchors), count, [&](Id q) { return excluded.of(anchors[q], rule.role); },
      [&](std::span<const Id> positions, Index each) {
        return search(picked(anchors, positions), each);
      });
}

/// The nodes that ask. Across two sides, a direction leaves only those of one.
Array<Id> asking_nodes(const GraphData& graph, const Request& request) {
  const bool incoming = request.query.incoming;
  if (incoming && !graph.oriented())
    fail<UsageError>("--incoming needs a model that was fitted with --directed or --bipartite.");
  Array<Id> nodes = request.nodes;
  if (!graph.bipartite() || (!graph.directed() && !incoming)) return nodes;
  const auto cannot_ask = [&](Id node) { return (graph.side_of(node) == 1) != incoming; };
  const auto named = request.names_nodes ? std::ranges::find_if(nodes, cannot_ask) : nodes.end();
  if (named != nodes.end() || (!request.names_nodes && std::ranges::all_of(nodes, cannot_ask))) {
    fail<UsageError>(
        "{} on the side of the {}, so {} --incoming.",
        named != nodes.end() ? fmt::format("'{}' is", graph.nodes[*named]) : "Every new node is",
        incoming ? "sources" : "targets", incoming ? "drop" : "ask with");
  }
  std::erase_if(nodes, cannot_ask);
  return nodes;
}

/// What `top` or `per_node` asks for, each pair from its source if it has a direction.
Array<ScoredPair> ranked_links(const ModelData& model, const Request& request,
                               std::optional<PairContext>& context) {
  const GraphView& graph = *model.graph;
  const Query& query = request.query;
  const Array<Id> nodes = asking_nodes(graph, request);
  const LinkEnd role = query.incoming ? LinkEnd::target : LinkEnd::source;
  const Eligibility rule = {query.include_known ? graph.base().no_links() : graph.known_rows(role),
                            request.allowed, role};
  Exclusions excluded = request.excluded;
  if (!query.include_known) exclude_settled(model, excluded);
  const auto config = LinkSearchConfig::of_requests(static_cast<float>(query.popularity));
  const bool usual =
      request.allowed.empty() && excluded.empty() && query.popularity == 1 && !query.include_known;
  const auto ranker = [&](std::span<const Id> asked, Index count) {
    std::vector<Ranking> best = search_links(model, asked, count, rule, excluded, config);
    if (context && usual && count >= PairContext::kBestScores) {
      for (std::size_t i = 0; i < asked.size(); ++i) context->offer(asked[i], best[i]);
    }
    return best;
  };
  Array<ScoredPair> answers = ranked_pairs(nodes, request, ranker, !graph.one_way());
  const bool whole_graph =
      request.is_overall() && !query.candidates && std::ssize(nodes) == graph.size();
  for (auto& [pair, score] : answers) {
    if (query.incoming) pair = reversed(pair);
    if (whole_graph) pair = graph.as_given(pair);
  }
  return answers;
}

/// The answers about `pairs` if the query has any, or else its lists.
AnswerTable link_table(const ModelData& given, const Request& request,
                       std::span<const Pair> pairs) {
  const ModelData model = for_links(given);
  const GraphView& graph = *model.graph;
  const Query& query = request.query;
  std::optional<PairContext> context;
  if (query.probability) context.emplace(model.pairs.scorer, model.context, &kept_levels(model));
  Array<ScoredTriple> answers = as_triples(
      query.pairs
          ? with_scores(pairs, model.pairs.scorer.predictor().link_scores(
                                   pairs, static_cast<float>(query.popularity), model.context))
          : ranked_links(model, request, context));
  for (auto& [link, score] : answers) {
    if (graph.bipartite() && !graph.may_link(link.source, link.target)) score = kExcluded;
  }
  return link_output(model, request, std::move(answers), context ? &*context : nullptr);
}

}  // namespace

std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const LinkSearchConfig& config) {
  Exclusions excluded;
  exclude_settled(model, excluded);
  return search_links(model, sources, count, {model.graph->known_rows(LinkEnd::source), {}},
                      excluded, config);
}

Array<ScoredTriple> as_triples(std::span<const ScoredPair> pairs) {
  Array<ScoredTriple> triples;
  triples.reserve(pairs.size());
  for (const auto& [pair, score] : pairs) triples.push_back({{pair.first, 0, pair.second}, score});
  return triples;
}

AnswerTable answer_links(const ModelPtr& asked, const Query& query) {
  require_job(*asked, Job::links);
  const Request request(query, *asked, Request::Subject::links);
  ModelData model = with_unknown(asked, request.unknown);
  if (model.graph->typed()) {
    model = for_links(std::move(model));
    return link_output(model, request, answer_triples(model, request));
  }
  if (!query.pairs) return link_table(with_sides_of(request, std::move(model)), request, {});
  Array<Pair> pairs;
  for (const auto [source, relation, target] : request.rows) pairs.push_back({source, target});
  return answer_with_sides(pairs, model, [&](const ModelData& sided, std::span<const Pair> part) {
    return link_table(sided, request, part);
  });
}

}  // namespace graphkeel
