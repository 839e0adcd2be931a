#include "links/relations/fold_queries.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"
#include "links/relations/triple_search.hpp"

namespace graphkeel {
namespace {

Allowed answering_nodes(const Fold& fold) {
  Allowed allowed = predictable_nodes(*fold.graph);
  for (Id node : fold.new_nodes) allowed[node] = 0;
  return allowed;
}

}  // namespace

Array<std::pair<Id, double>> sample_by_importance(std::span<const double> importance, Index count,
                                                  Random& random) {
  constexpr int kRounds = 8;
  double scale =
      static_cast<double>(count) / std::accumulate(importance.begin(), importance.end(), 1e-30);
  for (int round = 0; round < kRounds; ++round) {
    double expected = 1e-30;
    for (double each : importance) expected += std::min(scale * each, 1.0);
    scale *= static_cast<double>(count) / expected;
  }
  Array<std::pair<Id, double>> chosen;
  double due = random.uniform();
  for (Id k = 0; k < std::ssize(importance); ++k) {
    const double chance = std::min(scale * importance[k], 1.0);
    due += chance;
    if (due < 1) continue;
    chosen.emplace_back(k, 1 / chance);
    --due;
  }
  return chosen;
}

FoldQueries::FoldQueries(Fold fold, const ComplexModel& vectors, const RelationParts& parts,
                         Random random, const RelationFitConfig& config, const Context& context)
    : fold_(std::move(fold)),
      graph_(*fold_.graph),
      parts_(parts),
      config_(config),
      context_(context),
      features_(std::make_shared<const TripleFeatures>(fold_.graph, vectors, parts.long_rules,
                                                       parts.histories(), context)),
      sampler_(
          fold_, answering_nodes(fold_),
          [this](Step step, const AnswerRule& rule) {
            return std::make_unique<TripleSearch>(
                *features_, parts_.ranker_of(relation_in(step)).network.features, step, rule, true,
                context_);
          },
          random, context) {}

bool FoldQueries::belongs(Step step, Id ranker) const {
  return (parts_.rankers.contains(relation_in(step)) ? relation_in(step) : kNone) == ranker;
}

Array<LinkQuery> FoldQueries::answered(const AnswerLists& answers, Id ranker) const {
  Array<LinkQuery> queries = answers.queries();
  std::erase_if(queries, [&](LinkQuery query) { return !belongs(query.step, ranker); });
  return queries;
}

void FoldQueries::add_examples(Id ranker, Index count, std::vector<RankingExample>& examples) {
  Array<Triple> links;
  std::ranges::set_difference(fold_.links, fold_.tune, std::back_inserter(links));
  std::erase_if(links, [&](Triple link) { return !belongs(2 * link.relation, ranker); });
  sampler_.sample(
      std::move(links), count,
      ranker == kNone ? std::nullopt : std::optional(config_.incoming_share),
      [&](Index, const Rows& rows, View values) { examples.emplace_back(rows, values); });
}

Array<WeightedAnswer> FoldQueries::scored(const WeightedQueries& asked, Id ranker,
                                          const AnswerLists& positives) {
  const Array<LinkQuery>& queries = asked.queries;
  Array<WeightedAnswer> answers;
  sampler_.describe(queries, positives, true, [&](Index k, const Rows& own, View rows) {
    const double each_positive = static_cast<double>(positives.answers(queries[k]).size()) /
                                 static_cast<double>(std::max<Index>(own.positives, 1));
    const Array<float> scores = parts_.rankers.at(ranker).network.scores(rows, context_);
    for (Index c = 0; c < rows.rows; ++c) {
      const bool hidden = c < own.positives;
      answers.push_back({{queries[k], own.nodes[c], scores[c]},
                         hidden,
                         asked.weights[k] * (hidden ? each_positive : own.weights[c])});
    }
  });
  return answers;
}

WeightedQueries FoldQueries::sample_queries(Id ranker) {
  constexpr double kMaxConsidered = 60'000;  // of the queries without a hidden answer
  // A query with many hidden answers, or much promise, is likelier to have the best candidates.
  WeightedQueries asked;
  const auto draw = [&](const Array<LinkQuery>& from, double each, Index count,
                        const auto& importance_of) {
    Array<double> importance(from.size());
    context_.for_each(std::ssize(from), 1024,
                      [&](Index k) { importance[k] = importance_of(from[k]); });
    for (const auto& [k, weight] : sample_by_importance(importance, count, sampler_.random())) {
      asked.queries.push_back(from[k]);
      asked.weights.push_back(each * weight);
    }
  };
  draw(answered(hidden(), ranker), 1, config_.answered_queries, [&](LinkQuery query) {
    return std::sqrt(static_cast<double>(hidden().answers(query).size()));
  });
  if (asked.queries.empty()) return {};

  const std::vector<Array<Id>> types = nodes_by_type(graph_);
  Array<Step> steps = steps_of(graph_.schema);
  std::erase_if(steps, [&](Step step) { return !belongs(step, ranker); });
  double all = 0;
  for (Step step : steps)
    all += static_cast<double>(types[type_before(graph_.schema, step)].size());
  const auto stride = static_cast<Index>(std::ceil(all / kMaxConsidered));
  Array<LinkQuery> others;
  for (Step step : steps) {
    const Array<Id>& nodes = types[type_before(graph_.schema, step)];
    for (Index k = sampler_.random().below(stride); k < std::ssize(nodes); k += stride) {
      if (allowed()[nodes[k]] != 0 && hidden().find({nodes[k], step}) == kNone)
        others.push_back({nodes[k], step});
    }
  }
  draw(others, static_cast<double>(stride), config_.unanswered_queries,
       [&](LinkQuery query) { return 0.05 + std::exp(0.75 * features_->promise(query)); });
  return asked;
}

Array<WeightedAnswer> FoldQueries::sample_answers_of_new_nodes(Id ranker) {
  const AnswerLists positives(graph_, fold_.of_new_nodes);
  Array<std::uint8_t> has_links(2 * graph_.schema.relations.size());
  for (const LinkQuery query : answered(positives, ranker)) {
    if (allowed()[query.node] == 0) has_links[query.step] = 1;
  }
  Array<LinkQuery> queries;
  for (Step step : steps_of(graph_.schema)) {
    for (Id node : fold_.new_nodes) {
      if (has_links[step] != 0 && graph_.type_of(node) == type_before(graph_.schema, step))
        queries.push_back({node, step});
    }
  }
  queries = sample(std::move(queries), config_.unanswered_queries, sampler_.random());
  constexpr double kQueriesOfStep = 20;
  Array<double> counts(has_links.size());
  for (const LinkQuery query : queries) ++counts[query.step];
  Array<double> weights;
  for (const LinkQuery query : queries) weights.push_back(kQueriesOfStep / counts[query.step]);
  return scored({queries, weights}, ranker, positives);
}

}  // namespace graphkeel
