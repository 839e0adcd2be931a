#include "links/relations/fold_queries.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/facts.hpp"
#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"
#include "links/relations/step_search.hpp"

namespace graphkeel {

std::vector<std::pair<Id, double>> sample_by_importance(std::span<const double> importance,
                                                        Index count, Random& random) {
  constexpr int kRounds = 8;
  double scale =
      static_cast<double>(count) / std::accumulate(importance.begin(), importance.end(), 1e-30);
  for (int round = 0; round < kRounds; ++round) {
    double expected = 1e-30;
    for (double each : importance) expected += std::min(scale * each, 1.0);
    scale *= static_cast<double>(count) / expected;
  }
  std::vector<std::pair<Id, double>> chosen;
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

FoldQueries::FoldQueries(TripleFold fold, AnswerLists lists, const ComplexModel& vectors,
                         const RelationParts& parts, Random random, const RelationFitConfig& config,
                         const Context& context)
    : fold_(std::move(fold)),
      graph_(*fold_.graph),
      parts_(parts),
      random_(random),
      config_(config),
      context_(context),
      features_(std::make_shared<const TripleFeatures>(fold_.graph, std::move(lists), vectors,
                                                       parts.histories(), context)),
      hidden_(graph_, fold_.hidden),
      allowed_(predictable_nodes(graph_)) {
  for (Id node : fold_.new_nodes) allowed_[node] = 0;
}

bool FoldQueries::belongs(Step step, Id head) const {
  return (parts_.heads.contains(relation_in(step)) ? relation_in(step) : kNone) == head;
}

std::vector<LinkQuery> FoldQueries::answered(const AnswerLists& answers, Id head) const {
  std::vector<LinkQuery> queries;
  for (Id list = 0; list < answers.size(); ++list) {
    if (belongs(answers.query(list).step, head)) queries.push_back(answers.query(list));
  }
  return queries;
}

void FoldQueries::describe(std::span<const LinkQuery> queries, Id head,
                           const AnswerLists& positives, bool repeats, const Visitor& visit) {
  const std::uint64_t seed = random_.word();
  for (const auto& of_step : positions_by_step(queries)) {
    const std::vector<Id>& positions = of_step.second;
    const AnswerRule rule = {allowed_, repeats && is_timed(graph_, relation_in(of_step.first))};
    const StepSearch search(*features_, of_step.first, rule, true, context_);
    std::vector<Id> anchors;
    for (Id k : positions) anchors.push_back(queries[k].node);
    std::vector<Sample> samples(anchors.size());
    const auto choose = [&](Index i, const std::vector<Id>& shortlist) {
      const LinkQuery query = queries[positions[i]];
      Random random(seed, "relation question", positions[i]);
      const std::span<const Id> right = positives.answers(query);
      Sample& own = samples[i];
      own.nodes = sample(std::vector(right.begin(), right.end()), config_.max_positives, random);
      own.positives = std::ssize(own.nodes);
      own.weights.assign(own.nodes.size(), 1);
      const auto accepts = [&](Id other) { return search.accepts(query.node, other); };
      for (const SampledCandidate& negative :
           sample_shortlist(shortlist, search.pool(), accepts, random)) {
        if (positives.has(query, negative.id) || hidden_.has(query, negative.id)) continue;
        own.nodes.push_back(negative.id);
        own.weights.push_back(negative.weight);
      }
      return own.nodes;
    };
    search.describe(
        anchors, config_.shortlist, parts_.heads.at(head).network.features, choose,
        [&](Index first, std::span<const std::vector<Id>> lists, View rows) {
          for (Index i = 0, row = 0; i < std::ssize(lists); row += std::ssize(lists[i++]))
            visit(positions[first + i], samples[first + i], rows.slice(row, std::ssize(lists[i])));
        });
  }
}

void FoldQueries::add_examples(Id head, Index count, std::vector<RankingExample>& examples) {
  std::vector<Triple> links;
  std::ranges::set_difference(fold_.hidden, fold_.tune, std::back_inserter(links));
  std::erase_if(links, [&](Triple link) { return !belongs(2 * link.relation, head); });
  for (const bool repeats : {false, true}) {
    const double share =
        repeats ? config_.repeat_share : (graph_.timed() ? 1 - config_.repeat_share : 1);
    if (repeats)
      std::erase_if(links, [&](Triple link) { return !is_timed(graph_, link.relation); });
    const AnswerLists positives(graph_, repeats ? links : absent_from(graph_, links));
    std::vector<LinkQuery> queries = answered(positives, head);
    const Index wanted = std::llround(share * static_cast<double>(count));
    random_.shuffle(queries);
    // The targets of such a relation often outnumber its sources, and are asked about less.
    if (head != kNone) {
      const auto is_outgoing = [](LinkQuery query) { return !is_incoming(query.step); };
      const std::span incoming(std::stable_partition(queries.begin(), queries.end(), is_outgoing),
                               queries.end());
      const Index kept = std::min<Index>(
          std::ssize(incoming), std::llround(config_.incoming_share * static_cast<double>(wanted)));
      std::rotate(queries.data(), incoming.data(), incoming.data() + kept);
      queries.resize(queries.size() - incoming.size() + kept);
    }
    queries.resize(std::min(std::ssize(queries), wanted));
    describe(queries, head, positives, repeats, [&](Index, const Sample& own, View rows) {
      examples.emplace_back(own.positives, own.weights, rows);
    });
  }
}

std::vector<WeightedAnswer> FoldQueries::scored(const WeightedQueries& asked, Id head,
                                                const AnswerLists& positives) {
  const std::vector<LinkQuery>& queries = asked.queries;
  std::vector<WeightedAnswer> answers;
  describe(queries, head, positives, true, [&](Index k, const Sample& own, View rows) {
    const double each_positive = static_cast<double>(positives.answers(queries[k]).size()) /
                                 static_cast<double>(std::max<Index>(own.positives, 1));
    const std::vector<float> scores = parts_.heads.at(head).network.scores(rows, context_);
    for (Index c = 0; c < rows.rows; ++c) {
      const bool hidden = c < own.positives;
      answers.push_back({{queries[k], own.nodes[c], scores[c]},
                         hidden,
                         asked.weights[k] * (hidden ? each_positive : own.weights[c])});
    }
  });
  return answers;
}

WeightedQueries FoldQueries::sample_queries(Id head) {
  constexpr double kMaxConsidered = 60'000;  // of the queries without a hidden answer
  // A query with many hidden answers, or much promise, is likelier to have the best candidates.
  WeightedQueries asked;
  const auto draw = [&](const std::vector<LinkQuery>& from, double each, Index count,
                        const auto& importance_of) {
    std::vector<double> importance(from.size());
    context_.for_each(std::ssize(from), 1024,
                      [&](Index k) { importance[k] = importance_of(from[k]); });
    for (const auto& [k, weight] : sample_by_importance(importance, count, random_)) {
      asked.queries.push_back(from[k]);
      asked.weights.push_back(each * weight);
    }
  };
  draw(answered(hidden_, head), 1, config_.answered_queries, [&](LinkQuery query) {
    return std::sqrt(static_cast<double>(hidden_.answers(query).size()));
  });
  if (asked.queries.empty()) return {};

  const std::vector<std::vector<Id>> types = nodes_by_type(graph_);
  std::vector<Step> steps = steps_of(graph_.schema);
  std::erase_if(steps, [&](Step step) { return !belongs(step, head); });
  double all = 0;
  for (Step step : steps)
    all += static_cast<double>(types[type_before(graph_.schema, step)].size());
  const auto stride = static_cast<Index>(std::ceil(all / kMaxConsidered));
  std::vector<LinkQuery> others;
  for (Step step : steps) {
    const std::vector<Id>& nodes = types[type_before(graph_.schema, step)];
    for (Index k = random_.below(stride); k < std::ssize(nodes); k += stride) {
      if (allowed_[nodes[k]] != 0 && hidden_.find({nodes[k], step}) == kNone)
        others.push_back({nodes[k], step});
    }
  }
  draw(others, static_cast<double>(stride), config_.unanswered_queries,
       [&](LinkQuery query) { return 0.05 + std::exp(0.75 * features_->promise(query)); });
  return asked;
}

std::vector<WeightedAnswer> FoldQueries::sample_answers_of_new_nodes(Id head) {
  const AnswerLists positives(graph_, fold_.of_new_nodes);
  std::vector<std::uint8_t> has_links(2 * graph_.schema.relations.size());
  for (const LinkQuery query : answered(positives, head)) {
    if (allowed_[query.node] == 0) has_links[query.step] = 1;
  }
  std::vector<LinkQuery> queries;
  for (Step step : steps_of(graph_.schema)) {
    for (Id node : fold_.new_nodes) {
      if (has_links[step] != 0 && graph_.type_of(node) == type_before(graph_.schema, step))
        queries.push_back({node, step});
    }
  }
  queries = sample(std::move(queries), config_.unanswered_queries, random_);
  constexpr double kQueriesOfStep = 20;
  std::vector<double> counts(has_links.size());
  for (const LinkQuery query : queries) ++counts[query.step];
  std::vector<double> weights;
  for (const LinkQuery query : queries) weights.push_back(kQueriesOfStep / counts[query.step]);
  return scored({queries, weights}, head, positives);
}

}  // namespace graphkeel
