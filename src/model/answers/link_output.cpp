#include "model/answers/link_output.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "core/text.hpp"
#include "ingest/graph/event_times.hpp"
#include "model/answers/answer_cache.hpp"
#include "model/answers/evidence.hpp"
#include "model/answers/loop_answers.hpp"
#include "model/answers/ranking.hpp"
#include "model/answers/reasons.hpp"

namespace graphkeel {
namespace {

AnswerColumn probability_column(const ModelData& model, const Query& query,
                                Array<ScoredTriple> answers, PairContext* searched) {
  const LinkHead& head = model.links();
  if (!head.has_measured_probabilities()) {
    model.context.warn(
        "This model's probabilities were not measured on held-back links, and the highest "
        "may be several times too high. Fit it again, from the start, with links to hold back.");
  }
  if (const std::string span = probability_span(model); !span.empty()) {
    model.context.note(fmt::format("A probability is that of an event in {}.{}", span,
                                   query.missing_share == Query().missing_share
                                       ? ""
                                       : " --missing-share does not apply to events."));
  }
  if (query.popularity != 1) {  // which changes the order, not the truth
    const auto is_scored = [](const ScoredTriple& answer) {
      return answer.score != kExcluded && answer.triple.source != answer.triple.target;
    };
    Array<Triple> possible;
    for (const ScoredTriple& answer : answers) {
      if (is_scored(answer)) possible.push_back(from_source(*model.graph, answer.triple));
    }
    const Array<float> usual = head.scores(possible, 1, model.context);
    for (auto next = usual.begin(); ScoredTriple & answer : answers) {
      if (is_scored(answer)) answer.score = *next++;
    }
  }
  std::optional<PairContext> own;
  if (searched == nullptr && !model.relations)
    searched = &own.emplace(model.pairs.scorer, model.context, &kept_levels(model));
  Array<double> chances = searched != nullptr
                              ? model.pairs.probabilities(*searched, answers, query.missing_share)
                              : head.probabilities(answers, query.missing_share, model.context);
  set_loop_probabilities(model, answers, chances);
  return {"probability", std::move(chances)};
}

/// The links that already join each pair, by their relations.
AnswerColumn joining_relations(const GraphData& graph, std::span<const ScoredTriple> answers) {
  std::vector<std::string> texts;
  for (const auto [triple, score] : answers) {
    std::vector<std::string> names;
    for (auto [row, last] = graph.links.rows_between({triple.source, triple.target}); row < last;
         ++row) {
      const bool back =
          graph.relation_of(row).oriented() && triple_at(graph, row).source != triple.source;
      const std::string name = graph.relation_of(row).name + (back ? " (reversed)" : "");
      if (graph.shows(row) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    texts.push_back(join(names, "; "));
  }
  return {"linked_by", std::move(texts)};
}

AnswerColumn reason_column(const ModelData& model, std::span<const ScoredTriple> answers) {
  Array<Triple> links;
  for (const ScoredTriple& answer : answers) {
    links.push_back(model.graph->heterogeneous() ? from_source(*model.graph, answer.triple)
                                                 : answer.triple);
  }
  std::vector<std::string> texts;
  for (const Reason& reason : reasons_for(model, links))
    texts.push_back(reason_text(*model.graph, links[texts.size()].source, reason));
  return {"because", std::move(texts)};
}

}  // namespace

Triple from_source(const GraphData& graph, Triple row) {
  const Relation& relation = graph.schema.relations[row.relation];
  const bool turned = !relation.directed && graph.type_of(row.source) != relation.source_type;
  return turned ? Triple{row.target, row.relation, row.source} : row;
}

std::string probability_span(const ModelData& model) {
  const double span = model.links().span();
  if (span == 0) return "";
  const GraphView& graph = *model.graph;
  return fmt::format("the {} after {}", span_text(graph, span),
                     time_text(graph, graph.time_range().second));
}

AnswerTable link_output(const ModelData& model, const Request& request, Array<ScoredTriple> answers,
                        PairContext* searched) {
  const GraphView& graph = *model.graph;
  const Query& query = request.query;
  add_self_loops(model, request, answers);
  const Calibration calibration = model.links().calibration();
  Array<Id> sources(answers.size());
  Array<Id> targets(answers.size());
  Array<double> chances(answers.size());
  model.context.for_each(std::ssize(answers), 16384, [&](Index k) {
    const auto [triple, score] = answers[k];
    sources[k] = triple.source;
    targets[k] = triple.target;
    chances[k] = score == kExcluded ? 0 : calibration.chance(score);
  });
  std::vector<AnswerColumn> columns;
  columns.push_back({"source", NamedCells{graph.nodes, std::move(sources)}});
  if (graph.typed()) {
    Array<Id> relations(answers.size());
    std::ranges::transform(answers, relations.begin(),
                           [](const ScoredTriple& answer) { return answer.triple.relation; });
    columns.push_back(relation_column(graph, relations));
  }
  columns.push_back({"target", NamedCells{graph.nodes, std::move(targets)}});
  columns.push_back({"score", std::move(chances)});
  if (query.probability) columns.push_back(probability_column(model, query, answers, searched));

  if (!query.pairs && !query.explain) return {std::move(columns)};
  Array<Pair> pairs;
  for (const auto [triple, score] : answers) pairs.push_back({triple.source, triple.target});
  if (const auto guesses = query.pairs && !graph.typed()
                               ? model.predictor->link_weights(pairs, model.context)
                               : std::nullopt) {
    columns.push_back(score_column("weight", with_scores(pairs, guesses->likeliest)));
    columns.push_back(score_column("expected_weight", with_scores(pairs, guesses->expected)));
  }
  if (query.explain && graph.heterogeneous()) columns.push_back(joining_relations(graph, answers));
  AnswerTable table{std::move(columns)};
  if (!query.explain) return table;
  add_evidence(table, model, pairs);
  table.columns.push_back(reason_column(model, answers));
  return table;
}

AnswerColumn relation_column(const GraphData& graph, std::span<const Id> relations) {
  NamedCells cells;
  Array<Id> numbers(graph.schema.relations.size(), kNone);
  cells.ids.reserve(relations.size());
  for (Id relation : relations) {
    if (numbers[relation] == kNone)
      numbers[relation] = cells.names.add(graph.schema.relations[relation].name);
    cells.ids.push_back(numbers[relation]);
  }
  return {"relation", std::move(cells)};
}

}  // namespace graphkeel
