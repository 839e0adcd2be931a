#include "model/answers/triple_answers.hpp"

#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "ingest/graph/typed_rows.hpp"
#include "links/relations/relation_stage.hpp"
#include "model/answers/evidence.hpp"
#include "model/answers/link_answers.hpp"

namespace graphkeel {
namespace {

bool has_types_of_relation(const GraphData& graph, Triple triple) {
  return triple.source != triple.target &&
         graph.type_of(triple.source) == graph.schema.relations[triple.relation].source_type &&
         graph.type_of(triple.target) == graph.schema.relations[triple.relation].target_type;
}

class TripleAnswers {
 public:
  TripleAnswers(const ModelData& model, const Query& query)
      : model_(model),
        graph_(*model.graph),
        query_(query),
        predictor_(triple_predictor(model)),
        relation_(query.relation ? require_relation(graph_, *query.relation) : kNone),
        rule_{allowed_by(query, graph_, NameKind::node), query.include_known,
              static_cast<float>(query.popularity)} {}

  std::vector<ScoredTriple> of_rows(const Source& source) const {
    constexpr Index kUsualAnswers = 10;
    std::vector<Triple> rows = read_triples(source, graph_, relation_);
    std::vector<Triple> whole;
    std::vector<LinkQuery> open;
    const auto is_open = [](Triple row) { return row.source == kNone || row.target == kNone; };
    const auto from_source = [&](Triple row) {
      return has_types_of_relation(graph_, row) || graph_.schema.relations[row.relation].directed
                 ? row
                 : Triple{row.target, row.relation, row.source};
    };
    for (const Triple row : rows) {
      if (relation_ != kNone && row.relation != relation_) {
        fail<UsageError>("--pairs names the relation '{}', so it does not go with --relation {}.",
                         graph_.schema.relations[row.relation].name, *query_.relation);
      }
      if (is_open(row)) {
        const LinkEnd given = row.target == kNone ? LinkEnd::source : LinkEnd::target;
        open.push_back(
            {std::max(row.source, row.target), step_from(graph_.schema, row.relation, given)});
      } else if (has_types_of_relation(graph_, from_source(row))) {
        whole.push_back(from_source(row));
      }
    }
    const std::vector<float> scores = predictor_->scores(whole, rule_.popularity, model_.context);
    const std::vector<Ranking> lists = search(open, query_.top > 0 ? query_.top : kUsualAnswers);
    auto score = scores.begin();
    auto list = lists.begin();
    std::vector<ScoredTriple> answers;
    for (const Triple row : rows) {
      if (!is_open(row)) {
        answers.push_back(
            {row, has_types_of_relation(graph_, from_source(row)) ? *score++ : kExcluded});
        continue;
      }
      for (const Scored found : *list++) {
        answers.push_back({row, found.score});
        (row.source == kNone ? answers.back().triple.source : answers.back().triple.target) =
            found.id;
      }
    }
    return answers;
  }

  std::vector<ScoredTriple> of_each_node(std::vector<LinkQuery> asked, Index count,
                                         Index max_questions) const {
    asked = likeliest_of_each_node(std::move(asked), max_questions);
    const std::vector<Ranking> lists = search(asked, count);
    std::vector<ScoredTriple> answers;
    for (std::size_t q = 0; q < asked.size();) {
      const auto first = std::ssize(answers);
      for (const Id node = asked[q].node; q < asked.size() && asked[q].node == node; ++q) {
        for (const auto [other, score] : lists[q])
          answers.push_back({asked[q].answered_by(other), score});
      }
      std::ranges::stable_sort(answers.begin() + first, answers.end(), std::greater(),
                               &ScoredTriple::score);
      answers.resize(std::min(std::ssize(answers), first + count));
    }
    return answers;
  }

  std::vector<ScoredTriple> of_all_nodes(Index count) const {
    constexpr Index kMaxQuestions = 20'000;
    std::vector<LinkQuery> asked = questions();
    if (const Index most = std::max(kMaxQuestions, 4 * count);
        model_.relations && std::ssize(asked) > most) {
      std::vector<LinkQuery> kept;
      for (const Scored& each : best_of(model_.relations->promise(asked, model_.context), most))
        kept.push_back(asked[each.id]);
      asked = std::move(kept);
    }
    const auto ranker = [&](std::span<const Id> positions, Index each) {
      return search(picked(asked, positions), each);
    };
    std::vector<ScoredTriple> answers;
    std::set<Triple> listed;
    // A link without a direction may be found from both its ends.
    for (const auto [found, score] : best_overall(
             all_ids(std::ssize(asked)),
             2 * std::min<Index>(count, graph_.size() * Index{graph_.size()}), ranker, false)) {
      const Triple triple = asked[found.first].answered_by(found.second);
      const Pair ends = ordered({triple.source, triple.target});
      const bool oriented = graph_.schema.relations[triple.relation].oriented();
      if (std::ssize(answers) < count &&
          listed.insert(oriented ? triple : Triple{ends.first, triple.relation, ends.second})
              .second)
        answers.push_back({triple, score});
    }
    return answers;
  }

  /// Of each node in turn, by each relation that has its type at this end.
  std::vector<LinkQuery> questions_of(std::span<const Id> nodes, LinkEnd end) const {
    std::vector<std::vector<Step>> by_type(graph_.schema.node_types.size());
    for (Id r = 0; r < std::ssize(graph_.schema.relations); ++r) {
      const Step step = step_from(graph_.schema, r, end);
      if (relation_ == kNone || r == relation_)
        by_type[type_before(graph_.schema, step)].push_back(step);
    }
    std::vector<LinkQuery> all;
    for (Id node : nodes) {
      for (Step step : by_type[graph_.type_of(node)]) all.push_back({node, step});
    }
    return all;
  }

  /// Those of the query. If no relation starts from its nodes, they ask for their sources.
  std::vector<LinkQuery> questions() const {
    const std::vector<Id> nodes = model_.has_new_events && !query_.node
                                      ? all_ids(graph_.size())
                                      : asked_nodes(model_, query_);
    std::vector<LinkQuery> all =
        questions_of(nodes, query_.incoming ? LinkEnd::target : LinkEnd::source);
    if (all.empty() && !query_.incoming) all = questions_of(nodes, LinkEnd::target);
    if (!all.empty()) return all;
    fail<UsageError>("No {} {} a node of the type '{}'.",
                     relation_ == kNone ? "relation" : fmt::format("'{}' link", *query_.relation),
                     query_.incoming ? "ends at" : "has",
                     graph_.schema.node_types[graph_.type_of(nodes[0])]);
  }

 private:
  /// Without the links that the fit left out as false.
  std::vector<Ranking> search(std::span<const LinkQuery> asked, Index count) const {
    if (model_.verdicts.rejected.empty() || query_.include_known)
      return predictor_->search(asked, count, rule_, model_.context);
    const AnswerLists rejected(graph_, model_.verdicts.rejected);
    Index spare = 0;
    for (const LinkQuery each : asked) spare = std::max(spare, std::ssize(rejected.answers(each)));
    count = std::min<Index>(count, graph_.size());
    std::vector<Ranking> lists = predictor_->search(asked, count + spare, rule_, model_.context);
    for (std::size_t q = 0; q < asked.size(); ++q) {
      std::erase_if(lists[q], [&](Scored found) { return rejected.has(asked[q], found.id); });
      lists[q].resize(std::min(std::ssize(lists[q]), count));
    }
    return lists;
  }

  std::vector<LinkQuery> likeliest_of_each_node(std::vector<LinkQuery> asked,
                                                Index max_questions) const {
    constexpr Index kFewest = 2;
    if (!model_.relations || std::ssize(asked) <= max_questions) return asked;
    const std::vector<float> promise = model_.relations->promise(asked, model_.context);
    std::vector<LinkQuery> kept;
    for (Index first = 0, last = 0; first < std::ssize(asked); first = last) {
      while (last < std::ssize(asked) && asked[last].node == asked[first].node) ++last;
      const Index count = std::max(kFewest, (last - first) * max_questions / std::ssize(asked));
      for (const Scored& each : best_of(std::span(promise).subspan(first, last - first), count))
        kept.push_back(asked[first + each.id]);
    }
    return kept;
  }

  const ModelData& model_;
  const GraphData& graph_;
  const Query& query_;
  std::shared_ptr<const TriplePredictor> predictor_;
  Id relation_;
  AnswerRule rule_;
};

Column staged_probabilities(const ModelData& model, const Query& query,
                            std::span<const ScoredTriple> answers) {
  const GraphData& graph = *model.graph;
  note_probability_span(model, query);
  std::vector<Triple> possible;
  for (const auto [triple, score] : answers) {
    if (query.popularity != 1 && has_types_of_relation(graph, triple)) possible.push_back(triple);
  }
  // Popularity changes the order, not the truth.
  const std::vector<float> plain = model.relations->scores(possible, 1, model.context);
  auto next = plain.begin();
  std::vector<double> chances;
  for (auto [triple, score] : answers) {
    if (query.popularity != 1 && has_types_of_relation(graph, triple)) score = *next++;
    const std::vector<Id> rows = rows_of(graph, triple);
    const double rate = model.relations->rate(triple.relation, score);
    const bool of_events = graph.timed() && !graph.schema.relations[triple.relation].untimed;
    chances.push_back(of_events ? rate
                                : (rows.empty() ? link_probability(rate, query.missing_share) : 1));
  }
  return {"probability", std::move(chances)};
}

/// The links that already join each pair, by their relations.
Column joining_relations(const GraphData& graph, std::span<const ScoredTriple> answers) {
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

}  // namespace

std::shared_ptr<const TriplePredictor> triple_predictor(const ModelData& model) {
  if (model.relations) return model.relations;
  return by_relation(*model.graph, *model.predictor);
}

std::vector<ScoredTriple> answer_triples(const ModelData& model, const Query& query) {
  const TripleAnswers answers(model, query);
  if (query.pairs) return answers.of_rows(*query.pairs);
  if (query.top > 0 && !query.node) return answers.of_all_nodes(query.top);
  constexpr Index kMaxQuestions = 200'000;
  return answers.of_each_node(answers.questions(), std::max(query.top, query.per_node),
                              kMaxQuestions);
}

std::vector<ScoredTriple> best_triples(const ModelData& model, std::span<const Id> nodes,
                                       Index count, Index max_questions) {
  const Query usual;
  const TripleAnswers answers(model, usual);
  return answers.of_each_node(answers.questions_of(nodes, LinkEnd::source), count, max_questions);
}

Table triple_table(const ModelData& model, const Query& query,
                   std::span<const ScoredTriple> answers) {
  const GraphData& graph = *model.graph;
  const Calibration& calibration =
      model.relations ? model.relations->parts().calibration : model.links;
  std::vector<ScoredPair> pairs;
  std::vector<Id> relations;
  std::vector<double> chances;
  for (const auto [triple, score] : answers) {
    pairs.push_back({{triple.source, triple.target}, score});
    relations.push_back(triple.relation);
    chances.push_back(score == kExcluded ? 0 : calibration.chance(score));
  }
  Table table{{id_column("source", graph.nodes, pairs, &Pair::first),
               relation_column(graph, relations),
               id_column("target", graph.nodes, pairs, &Pair::second),
               {"score", std::move(chances)}}};
  if (query.probability && model.relations) {
    table.columns.push_back(staged_probabilities(model, query, answers));
  } else if (query.probability) {
    PairContext context(graph, *model.predictor, model.context);
    std::vector<ScoredPair> finite = pairs;
    for (ScoredPair& pair : finite) pair.score = std::max(pair.score, -1e4F);
    table.columns.push_back(probability_column(model, context, query, std::move(finite)));
  }
  if (query.explain && graph.heterogeneous())
    table.columns.push_back(joining_relations(graph, answers));
  if (query.explain) add_evidence(table, graph, pairs_of(pairs));
  return table;
}

Column relation_column(const GraphData& graph, std::span<const Id> relations) {
  std::vector<std::string> names;
  for (Id relation : relations) names.push_back(graph.schema.relations[relation].name);
  return {"relation", std::move(names)};
}

}  // namespace graphkeel
