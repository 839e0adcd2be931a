#include "model/answers/ranking.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "core/errors.hpp"

namespace graphkeel {

void check_query(const Query& query, bool of_triples) {
  const bool open_rows = of_triples && query.pairs;
  if (query.top < 0 || query.per_node < 0)
    fail<UsageError>("--top and --per-node must be at least 1.");
  if (int{query.pairs.has_value()} + int{query.top > 0 && !open_rows} + int{query.per_node > 0} !=
      1) {
    fail<UsageError>("Ask with one of --pairs, --top and --per-node.");
  }
  if (query.pairs && (query.node || (query.candidates && !open_rows))) {
    fail<UsageError>("--pairs answers every row, so it takes neither --node nor --candidates.");
  }
  if (query.pairs && (query.incoming || (query.include_known && !open_rows))) {
    fail<UsageError>(
        "--pairs answers every row as it stands, so it takes neither --incoming nor "
        "--include-known.");
  }
  if (!(query.missing_share > 0 && query.missing_share < 1)) {
    fail<UsageError>("--missing-share must be above 0 and below 1, not {}.", query.missing_share);
  }
  if (!(query.popularity >= 0 && query.popularity <= 10)) {
    fail<UsageError>("--popularity must be between 0 and 10, not {}.", query.popularity);
  }
}

Allowed allowed_by(const Query& query, const GraphData& graph, NameKind kind, Id type) {
  if (!query.candidates) return {};
  Allowed allowed(kind == NameKind::node ? graph.size() : graph.attributes.count());
  for (Id id : read_ids(*query.candidates, graph, kind, type)) allowed[id] = 1;
  return allowed;
}

Allowed allowed_ends(const Query& query, const GraphData& graph, Id relation) {
  const Id asker = query.node ? graph.nodes.find(*query.node) : kNone;
  std::set<Id> types;
  for (Id r = 0; r < std::ssize(graph.schema.relations); ++r) {
    const Relation& each = graph.schema.relations[r];
    auto [from, to] = std::pair(each.source_type, each.target_type);
    const bool turned =
        asker == kNone || graph.typed() ? query.incoming : graph.type_of(asker) != from;
    if (turned) std::swap(from, to);
    if ((relation == kNone || r == relation) && (asker == kNone || graph.type_of(asker) == from))
      types.insert(to);
  }
  return allowed_by(query, graph, NameKind::node, types.size() == 1 ? *types.begin() : kNone);
}

std::vector<Id> asked_nodes(const ModelData& model, const Query& query) {
  if (query.node) return {model.graph->nodes.require(*query.node, "node")};
  return all_ids(model.graph->size(), model.first_asked);
}

std::vector<ScoredPair> ranked_pairs(std::span<const Id> sources, const Query& query,
                                     const Ranker& ranker, bool unordered) {
  if (query.top > 0 && sources.size() > 1)
    return best_overall(sources, query.top, ranker, unordered);
  return flattened(sources, ranker(sources, std::max(query.top, query.per_node)));
}

Column id_column(std::string name, const Names& names, std::span<const ScoredPair> pairs,
                 Id Pair::*end) {
  std::vector<std::string> ids;
  ids.reserve(pairs.size());
  for (const ScoredPair& scored : pairs) ids.emplace_back(names[scored.pair.*end]);
  return {std::move(name), std::move(ids)};
}

Column score_column(std::string name, std::span<const ScoredPair> pairs) {
  std::vector<double> scores;
  scores.reserve(pairs.size());
  for (const ScoredPair& scored : pairs) scores.push_back(as_printed(scored.score));
  return {std::move(name), std::move(scores)};
}

double as_printed(float value) {
  char digits[32];
  double wide = value;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr, wide);
  return wide;
}

}  // namespace graphkeel
