#include "links/relations/fit_relation_stage.hpp"

#include <algorithm>
#include <cmath>

#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"
#include "links/relations/complex_training.hpp"
#include "links/relations/cut_questions.hpp"

namespace graphkeel {
namespace {

/// Time grows with the nodes times the rank, and accuracy hardly does with the rank.
Index rank_for(const GraphData& graph, Index dim) {
  constexpr Id kSmallGraph = 1000;
  return chunk_count(dim, graph.size() < kSmallGraph ? 1 : (graph.size() < kLargeGraph ? 2 : 4));
}

/// A large relation that is many to many, or that has times, is worth the features of its history.
std::map<Id, RelationHead> untrained_heads(const GraphData& graph,
                                           const RelationFitConfig& config) {
  struct Size {
    Index links = 0, sources = 0, targets = 0;
  };
  const Schema& schema = graph.schema;
  const AnswerLists lists(graph);
  std::vector<Size> sizes(schema.relations.size());
  for (Id list = 0; list < lists.size(); ++list) {
    const Step step = lists.question(list).step;
    Size& size = sizes[relation_in(step)];
    ++(is_incoming(step) ? size.targets : size.sources);
    if (!is_incoming(step)) size.links += std::ssize(lists.answers(list));
  }
  const Index least =
      std::ssize(sizes) <= config.max_own_heads ? config.min_head_links : config.large_relation;
  std::vector<Id> worthy = all_ids(std::ssize(sizes));
  std::erase_if(worthy, [&](Id r) {
    const bool timed = graph.timed() && !schema.relations[r].untimed;
    return sizes[r].links < least ||
           2 * sizes[r].links < (timed ? 2 : 3) * std::max(sizes[r].sources, sizes[r].targets) + 1;
  });
  std::ranges::stable_sort(worthy, std::greater(), [&](Id r) { return sizes[r].links; });
  worthy.resize(std::min(std::ssize(worthy), config.max_own_heads));
  worthy.push_back(kNone);
  std::map<Id, RelationHead> heads;
  for (Id r : worthy)
    heads.emplace(
        r, RelationHead{RankingNetwork(triple_features_for(graph, r), triple_feature_table())});
  return heads;
}

/// Hides a fold of the links, and the window of events that is `back` windows from the last.
std::vector<Triple> cut_triples(GraphData& graph, Index back, Random& random,
                                const RelationFitConfig& config) {
  std::vector<Triple> hidden = split_triples(graph, config.fold_share, random);
  if (!graph.timed()) return hidden;
  split_events(graph, 1 - std::pow(config.window_step, back), random);
  std::ranges::copy(split_events(graph, config.window_share, random), std::back_inserter(hidden));
  return hidden;
}

/// From the last event that a cut shows to the last of all.
double window_span(const GraphData& cut) {
  double shown = -INFINITY;
  for (Id row : cut.link_rows()) shown = std::max(shown, cut.links.time(row));
  return std::isinf(shown) ? 0 : std::ranges::max(cut.links.times) - shown;
}

}  // namespace

Index bytes_to_fit_relations(const GraphData& graph, Index dim) {
  constexpr Index kExamples = 150'000'000;
  const Index rows = 3 * Index{graph.size()} + 2 * Index{graph.attributes.count()};
  const Index steps = 2 * std::ssize(graph.schema.relations);
  const Index heads = std::min(steps / 2, RelationFitConfig().max_own_heads);
  return 8 * rank_for(graph, dim) * rows + 24 * steps * steps + 120 * graph.link_count() +
         kExamples + heads * (graph.size() < kLargeGraph ? 2200 : 900) * graph.size();
}

RelationFitConfig RelationFitConfig::at(Effort effort) {
  if (effort != Effort::quick) return {};
  return {.max_cuts = 1, .training_share = 0.1, .questions = 2000, .test_questions = 200};
}

FittedRelations fit_relation_stage(const GraphData& graph, Index dim, std::uint64_t seed,
                                   const Context& context, const RelationFitConfig& config) {
  const Index rank = rank_for(graph, dim);
  auto parts = std::make_shared<RelationParts>(ComplexModel(graph, rank, seed),
                                               untrained_heads(graph, config));
  const Index budget =
      graph.timed() || parts->heads.size() > 1 ? config.max_head_cut_links : config.max_cut_links;
  const Index cuts =
      std::clamp<Index>(budget / std::max<Index>(graph.link_count(), 1), 1, config.max_cuts);
  ComplexConfig training;
  training.max_products *= config.training_share / static_cast<double>(cuts);
  parts->hidden_share = config.fold_share;
  FittedRelations fitted{parts};
  std::map<Id, std::vector<RankingExample>> examples;
  for (Index back = cuts - 1; back >= 0; --back) {
    auto past = std::make_shared<GraphData>(graph);
    Random random(seed, "relation cuts", back);
    const std::vector<Triple> hidden = cut_triples(*past, back, random, config);
    if (back < cuts - 1) parts->complex = ComplexModel(graph, rank, seed);
    ComplexTrainer trainer(parts->complex, graph, seed, context, 0, training);
    AnswerLists lists(*past);
    trainer.train(lists);
    const auto features = std::make_shared<const TripleFeatures>(
        past, std::move(lists), parts->complex, parts->histories(), context);
    CutQuestions questions(*features, *parts, hidden, random, config, context);
    const std::vector<LinkQuery> tested =
        back == 0 ? questions.set_aside() : std::vector<LinkQuery>();
    for (const auto& [relation, head] : parts->heads)
      questions.add_examples(relation, config.questions / cuts, examples[relation]);
    if (back > 0) continue;

    for (auto& [relation, head] : parts->heads) {
      train_network(head.network, examples[relation], seed, context, config.network);
      examples[relation] = {};
      head.odds = questions.fit_odds(relation, parts->step_odds);
    }
    const RelationStage stage(past, parts, features);
    const Context quiet = context.quiet();
    parts->calibration = questions.fit_calibration(stage, tested);
    if (graph.timed()) parts->span = window_span(*past);
    const AnswerLists& answers = questions.new_answers();
    fitted.ranks = total_of(filtered_ranks(stage, *past, answers, tested, {}, quiet));
    fitted.baseline_ranks =
        total_of(filtered_ranks(*relation_popularity(*past), *past, answers, tested, {}, quiet));
    trainer.train(AnswerLists(graph), config.retraining);
  }
  return fitted;
}

}  // namespace graphkeel
