// Answers about single nodes: their attributes, nearest nodes and clusters.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "learn/search/k_means.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/answer_cache.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {
namespace {

/// A node lacks only the columns of its own type.
std::vector<Allowed> attributes_by_type(const GraphData& graph) {
  std::vector<Allowed> all(graph.schema.node_types.size());
  if (all.size() == 1 || !graph.typed() || !has_type_prefixes(graph)) return all;
  for (std::size_t type = 0; type < all.size(); ++type) {
    const std::string& name = graph.schema.node_types[type];
    for (Id j = 0; j < graph.attributes.count(); ++j)
      all[type].push_back(is_of_type(graph.attributes.names[j], name) ? 1 : 0);
  }
  return all;
}

/// What a node lacks. A missing number is certainly missing, so those come first.
std::vector<Ranking> best_attributes(const ModelData& model, std::span<const Id> nodes, Index count,
                                     const Allowed& allowed) {
  const Attributes& attributes = model.graph->attributes;
  const std::vector<Allowed> by_type = attributes_by_type(*model.graph);
  Array<Scored> fixed;
  for (Id j = 0; j < attributes.count(); ++j) {
    if (attributes.is_numeric(j)) fixed.push_back({j, std::numeric_limits<float>::max()});
    if (attributes.is_piece(j)) fixed.push_back({j, kExcluded});
  }
  std::vector<Ranking> best(nodes.size());
  const auto scorer = [&](std::span<const Id> block, View scores) {
    model.predictor->attribute_rows(block, scores, model.context);
  };
  for_score_rows(
      nodes, attributes.count(), scorer, model.context, [&](Index i, std::span<float> scores) {
        for (const Scored each : fixed) scores[each.id] = each.score;
        exclude_others(allowed, scores);
        exclude_others(by_type[model.graph->type_of(nodes[i])], scores);
        attributes.for_entries(nodes[i], [&](Id known, float) { scores[known] = kExcluded; });
        best[i] = best_of(scores, count);
      });
  return best;
}

/// Whether each has length 1 or 0, up to rounding.
bool has_unit_rows(ConstView vectors, const Context& context) {
  Array<Pair> selves(vectors.rows);
  for (Id i = 0; i < vectors.rows; ++i) selves[i] = {i, i};
  return std::ranges::all_of(pair_products(selves, vectors, vectors, context), [](float square) {
    return square == 0 || std::abs(square - 1) < 1e-6F;
  });
}

const AnswerCache::Directions& directions_of(const ModelData& model) {
  return *model.cache->directions.get([&] {
    const ConstView vectors = vectors_of(model);
    auto made = std::make_unique<AnswerCache::Directions>();
    made->unit = {{}, Array<float>(vectors.cols, 1), Array<float>(vectors.rows)};
    if (has_unit_rows(vectors, model.context)) {
      made->unit.borrowed = {vectors};
    } else {
      made->unit.vectors = unit_length_rows(vectors, model.context);
    }
    std::vector<Array<Id>> groups = nodes_by_type(*model.graph);
    groups.push_back(all_ids(vectors.rows));
    for (const Array<Id>& nodes : groups) made->by_type.emplace_back(made->unit, nodes, nodes);
    return made;
  });
}

/// Among the `allowed` nodes of this type, or of any.
std::vector<Ranking> nearest_nodes(const ModelData& model, std::span<const Id> sources, Index count,
                                   const Allowed& allowed, Id type) {
  constexpr Index kBatch = 1 << 16;
  const AnswerCache::Directions& directions = directions_of(model);
  std::function<bool(Id)> allows;
  if (!allowed.empty()) allows = [&](Id node) { return allowed[node] != 0; };
  count = std::min<Index>(count, model.graph->size());
  const TargetSearch search(type == kNone ? directions.by_type.back() : directions.by_type[type],
                            std::move(allows), sources, count + 1, model.context,
                            {.kept = true, .recall = 0.99});
  const Stopwatch clock;
  const Array<Id> order = search.order_of(sources);
  std::vector<Ranking> best(sources.size());
  for (Index first = 0; first < std::ssize(sources); first += kBatch) {
    const auto part = std::span(order).subspan(first, std::min(kBatch, std::ssize(order) - first));
    auto position = part.begin();
    for (Ranking& near : search.best(directions.unit.rows(), picked(sources, part),
                                     Array(part.size(), count + 1))) {
      std::erase_if(near, [&](Scored found) { return found.id == sources[*position]; });
      near.resize(std::min(std::ssize(near), count));
      for (Scored& found : near) found.score = std::min(1.0F, found.score);
      best[*position++] = std::move(near);
    }
    if (std::ssize(sources) > kBatch)
      model.context.report(
          {"ranking", first + std::ssize(part), std::ssize(sources), clock.seconds()});
  }
  return best;
}

/// kNone for "any".
Id type_called(const GraphData& graph, const std::string& name) {
  const std::vector<std::string>& types = graph.schema.node_types;
  const auto found = std::ranges::find(types, name);
  if (found == types.end() && name != "any")
    fail<UsageError>("There is no type '{}'. Choose from: {}, any.", name, join(types));
  return found == types.end() ? kNone : static_cast<Id>(found - types.begin());
}

}  // namespace

AnswerTable answer_attributes(const ModelPtr& asked, const Query& query) {
  require_job(*asked, Job::attributes);
  if (asked->graph->attributes.count() == 0)
    fail("The model was fitted without attributes. Fit it with --attributes.");
  const Request request(query, *asked, Request::Subject::attributes);
  const ModelData model = with_grown_graph(with_unknown(asked, request.unknown));
  const GraphData& graph = *model.graph;
  const auto ranker = [&](std::span<const Id> nodes, Index count) {
    return best_attributes(model, nodes, count, request.allowed);
  };
  Array<Pair> cells = pairs_of(ranked_pairs(request.nodes, request, ranker, false));
  for (const auto [node, relation, attribute] : request.rows) cells.push_back({node, attribute});
  const auto answers = with_scores(cells, model.predictor->attribute_scores(cells, model.context));
  Array<double> scores;
  for (const auto& [cell, score] : answers) {
    scores.push_back(graph.attributes.is_numeric(cell.second) ? as_printed(score)
                                                              : model.attributes.chance(score));
  }
  return {{id_column("node", graph.nodes, answers, &Pair::first),
           id_column("attribute", graph.attributes.names, answers, &Pair::second),
           {"score", std::move(scores)}}};
}

AnswerTable answer_similar(const ModelPtr& asked, const Query& query) {
  if (query.pairs || (!query.node && !query.nodes && query.per_node == 0))
    fail<UsageError>("Ask for similar nodes with --node, --nodes or --per-node.");
  vectors_of(*asked);
  const Request request(query, *asked, Request::Subject::similar);
  const ModelData model = with_grown_graph(with_unknown(asked, request.unknown));
  const GraphData& graph = *model.graph;
  const auto among = [&](std::span<const Id> sources, Index count, Id type) {
    return without_excluded(
        std::ssize(sources), count,
        [&](Id q) { return request.excluded.of(sources[q], LinkEnd::source); },
        [&](std::span<const Id> positions, Index each) {
          return nearest_nodes(model, picked(sources, positions), each, request.allowed, type);
        });
  };
  const auto ranker = [&](std::span<const Id> sources, Index count) {
    if (query.type) return among(sources, count, type_called(graph, *query.type));
    if (!graph.typed() || graph.node_type.empty() || query.candidates)
      return among(sources, count, kNone);
    std::map<Id, Array<Id>> positions;  // by type
    for (Id k = 0; k < std::ssize(sources); ++k) positions[graph.type_of(sources[k])].push_back(k);
    std::vector<Ranking> best(sources.size());
    for (const auto& [type, own] : positions) {
      std::vector<Ranking> found = among(picked(sources, own), count, type);
      for (std::size_t k = 0; k < own.size(); ++k) best[own[k]] = std::move(found[k]);
    }
    return best;
  };
  const Array<ScoredPair> answers = ranked_pairs(request.nodes, request, ranker, false);
  AnswerTable table{{id_column("node", graph.nodes, answers, &Pair::second),
                     score_column("similarity", answers)}};
  if (query.per_node > 0 || query.nodes)
    table.columns.insert(table.columns.begin(),
                         id_column("source", graph.nodes, answers, &Pair::first));
  return table;
}

Table Model::cluster(std::int64_t clusters, std::int64_t seed) const {
  const ModelCall call(*this);
  const Id n = data_->graph->size();
  if (clusters < 1 || clusters > n)
    fail<UsageError>("--clusters must be between 1 and the model's {}, not {}.", counted(n, "node"),
                     clusters);
  const Array<Id> found =
      k_means(vectors_of(*ModelAccess::data(*this)), clusters, seed, data_->context);
  return {{{"node", data_->graph->nodes.text_of(all_ids(n, data_->first_asked))},
           {"cluster", std::vector<Index>(found.begin() + data_->first_asked, found.end())}}};
}

}  // namespace graphkeel
