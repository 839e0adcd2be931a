#include "links/relations/fit_relation_head.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/journal.hpp"
#include "graph/facts.hpp"
#include "links/probability/activity_trend.hpp"
#include "links/relations/complex_training.hpp"
#include "links/relations/relation_calibration.hpp"

namespace graphkeel {
namespace {

/// Time grows with the nodes times the rank, and accuracy hardly does with the rank. So the rank
/// falls by degrees to half of `dim` on a thousand nodes, and to a quarter on tens of thousands.
Index rank_for(const GraphData& graph, Index dim, bool is_thorough) {
  constexpr double kLargeGraph = 60'000;  // nodes, from which memory and time forbid wider vectors
  const auto halvings = [&](double from, double to) {
    return std::clamp(std::log(graph.size() / from) / std::log(to / from), 0.0, 1.0);
  };
  const double share = std::exp2(-halvings(250, 1000) - halvings(30'000, kLargeGraph));
  const auto rank = static_cast<Index>(std::ceil(share * static_cast<double>(dim)));
  return is_thorough && graph.size() < kLargeGraph ? std::min(2 * rank, dim) : rank;
}

/// A large relation that is many to many, or that has times, is worth the features of its history.
std::map<Id, RelationRanker> untrained_rankers(const GraphView& graph,
                                               const RelationFitConfig& config) {
  struct Size {
    Index links = 0, sources = 0, targets = 0;
  };
  const Schema& schema = graph.schema;
  const AnswerLists& lists = graph.lists();
  std::vector<Size> sizes(schema.relations.size());
  for (Id list = 0; list < lists.size(); ++list) {
    const Step step = lists.query(list).step;
    Size& size = sizes[relation_in(step)];
    ++(is_incoming(step) ? size.targets : size.sources);
    if (!is_incoming(step)) size.links += std::ssize(lists.answers(list));
  }
  const Index least =
      std::ssize(sizes) <= config.max_own_rankers ? config.min_ranker_links : config.large_relation;
  Array<Id> worthy = all_ids(std::ssize(sizes));
  std::erase_if(worthy, [&](Id r) {
    return sizes[r].links < least ||
           2 * sizes[r].links <
               (is_timed(graph, r) ? 2 : 3) * std::max(sizes[r].sources, sizes[r].targets) + 1;
  });
  std::ranges::stable_sort(worthy, std::greater(), [&](Id r) { return sizes[r].links; });
  worthy.resize(std::min(std::ssize(worthy), config.max_own_rankers));
  worthy.push_back(kNone);
  std::map<Id, RelationRanker> rankers;
  for (Id r : worthy)
    rankers.emplace(
        r, RelationRanker{RankingNetwork(triple_features_for(graph, r), triple_feature_table())});
  return rankers;
}

constexpr const char* kNetworksStep = "links/networks";

/// The `folds` that are not null drew the examples, and go on drawing afterwards.
void train_networks(std::map<Id, std::vector<RankingExample>> examples, RelationParts& parts,
                    std::array<FoldQueries*, 2> folds, std::uint64_t seed,
                    const RelationFitConfig& config, const Context& context) {
  const auto prefix_of = [](Id relation) { return fmt::format("{}/", relation); };
  const auto train = [&] {
    const Phase phase = context.phase("links/network");
    for (auto& [relation, ranker] : parts.rankers)
      train_network(ranker.network, std::exchange(examples[relation], {}), seed, context,
                    config.network);
  };
  const auto result = [&] {
    Tensors saved;
    for (const auto& [relation, ranker] : parts.rankers)
      saved.merge(ranker.network.tensors(), prefix_of(relation));
    Array<Index> draws;
    for (FoldQueries* fold : folds) draws.push_back(fold ? fold->random().position() : 0);
    saved.set("draws", std::move(draws));
    return saved;
  };
  resumable(context, kNetworksStep, train, result, [&](const Tensors& saved) {
    for (auto& [relation, ranker] : parts.rankers)
      ranker.network = RankingNetwork(saved.under(prefix_of(relation)), triple_feature_table());
    for (std::size_t k = 0; k < folds.size(); ++k) {
      if (folds[k] != nullptr) folds[k]->random().seek(saved.span<Index>("draws", 2)[k]);
    }
  });
}

/// Ranks both ends of each test link that the fold could find.
void score_test(const RelationHead& head, const FoldQueries& last, Array<Triple> test,
                FittedRelations& fitted, const Context& context) {
  const GraphView& graph = *last.fold().graph;
  const AnswerRule rule = {last.allowed()};
  std::erase_if(test, [&](Triple link) {
    return rule.allowed[link.source] == 0 || rule.allowed[link.target] == 0;
  });
  const AnswerLists answers(graph, test);
  const auto ranks_by = [&](const TriplePredictor& predictor) {
    return filtered_ranks(predictor, graph, answers, answers.queries(), rule, context,
                          &last.hidden());
  };
  fitted.ranks = ranks_by(head);
  fitted.baseline_ranks = ranks_by(*relation_popularity(graph));
}

/// Fits all that follows the networks, and scores the test before any of that has seen it. `first`
/// is null unless it is another fold than `last`, and has the new nodes.
AnswerSample test_and_calibrate(std::unique_ptr<FoldQueries> first,
                                std::unique_ptr<FoldQueries> last, const Array<Triple>& test,
                                const std::shared_ptr<RelationParts>& parts,
                                FittedRelations& fitted, Random& random,
                                const RelationFitConfig& config, const Context& context) {
  const Fold& fold = last->fold();
  const RelationHead head(fold.graph, parts, last->features());
  AnswerSample sampled;
  {
    const Phase phase = context.phase("links/calibration");
    sampled = fit_odds(*last, *parts, random);
  }
  {
    const Phase phase = context.phase("links/test");
    score_test(head, *last, test, fitted, context);
  }
  const Phase phase = context.phase("links/calibration");
  fit_calibrators(head, fold, sampled, test, *parts, random, config, context);
  FoldQueries& with_new = first ? *first : *last;
  fit_new_node_calibrators(RelationHead(with_new.fold().graph, parts, with_new.features()),
                           with_new, *parts, random, config, context);
  parts->calibration =
      fit_calibration(head, *last, absent_from(*fold.graph, fold.tune), random, context);
  return sampled;
}

}  // namespace

Index bytes_to_fit_relations(const GraphData& graph, Index dim) {
  constexpr Index kExamples = 150'000'000;
  const Index rows = 3 * Index{graph.size()} + 2 * Index{graph.attributes.count()};
  const Index steps = 2 * std::ssize(graph.schema.relations);
  const Index rankers = std::min(steps / 2, RelationFitConfig().max_own_rankers);
  const Index per_node = std::clamp<Index>(110'000'000 / graph.size(), 900, 2200);  // of a ranker
  return 8 * rank_for(graph, dim, true) * rows + 24 * steps * steps + 120 * graph.link_count() +
         kExamples + rankers * per_node * graph.size();
}

RelationFitConfig RelationFitConfig::at(Effort effort) {
  if (effort != Effort::quick) return {};
  return {.max_folds = 1,
          .training_share = 0.1,
          .thorough_if_given = false,
          .queries = 2000,
          .given_queries = 2000,
          .tune_negatives = 500,
          .answered_queries = 400,
          .unanswered_queries = 300,
          .long_rules = false,
          .split = {.max_test_links = 100, .max_tune_links = 600}};
}

FittedRelations fit_relation_head(const GraphPtr& whole_graph, const GivenLinks& given, Index dim,
                                  std::uint64_t seed, const Context& context,
                                  const RelationFitConfig& config) {
  const GraphView& graph = *whole_graph;
  const bool is_thorough = config.thorough_if_given && !given.links.empty();
  const Index rank = rank_for(graph, dim, is_thorough);
  auto parts = std::make_shared<RelationParts>(ComplexModel(graph, rank, seed),
                                               untrained_rankers(graph, config));
  const Index budget = graph.timed() || parts->rankers.size() > 1 ? config.max_rich_fold_links
                                                                  : config.max_fold_links;
  Index count =
      std::clamp<Index>(budget / std::max<Index>(graph.link_count(), 1), 1, config.max_folds);
  // Random folds add the queries that the given links are too few for, and the new nodes.
  const Index of_given = std::ssize(given.links);
  if (of_given > 0)
    count = 2 * of_given >= config.queries ? (graph.attributes.count() > 0 ? 2 : 1)
                                           : std::max<Index>(count, 2);
  parts->hidden_share = of_given == 0 ? config.split.fold_share
                                      : static_cast<double>(of_given) /
                                            static_cast<double>(of_given + graph.link_count());
  ComplexConfig training = is_thorough ? ComplexConfig::thorough() : ComplexConfig();
  training.max_products *= config.training_share / static_cast<double>(count);
  const Split split(graph, count, seed, config.split, given);

  // The last fold is kept, and so is the first if it has new nodes.
  std::optional<ComplexModel> first_vectors;
  std::unique_ptr<FoldQueries> first;
  std::unique_ptr<FoldQueries> last;
  std::optional<ComplexTrainer> trainer;
  std::map<Id, std::vector<RankingExample>> examples;
  const bool has_networks = has_finished(context, kNetworksStep);
  for (Index k = 0; k < count; ++k) {
    const Fold fold = split.train(count - 1 - k);
    if (last && !last->fold().new_nodes.empty()) first = std::move(last);
    last = nullptr;
    if (k > 0) parts->complex = ComplexModel(graph, rank, seed);
    ComplexModel& vectors = k + 1 < count && !fold.new_nodes.empty()
                                ? first_vectors.emplace(graph, rank, seed)
                                : parts->complex;
    {
      const Phase phase = context.phase("links/vectors");
      trainer.emplace(vectors, graph, seed, context, 0, training);
      resumable(
          context, fmt::format("links/complex/{}", k), [&] { trainer->train(fold.graph->lists()); },
          [&] { return trainer->state(); }, [&](const Tensors& saved) { trainer->restore(saved); });
    }
    const Phase phase = context.phase("links/features");
    if (config.long_rules) parts->long_rules = LongRules(*fold.graph, fold.graph->lists(), context);
    last = std::make_unique<FoldQueries>(fold, vectors, *parts, Random(seed, "relation queries", k),
                                         config, context);
    if (has_networks) continue;
    Index queries = config.queries / count;
    if (of_given > 0)
      queries = k + 1 == count ? config.given_queries
                               : std::max<Index>(config.queries - 2 * of_given, 0) / (count - 1);
    for (const auto& [relation, ranker] : parts->rankers)
      last->add_examples(relation, queries, examples[relation]);
  }
  train_networks(std::move(examples), *parts, {first.get(), last.get()}, seed, config, context);

  FittedRelations fitted{parts};
  Random random(seed, "relation calibration");
  const AnswerSample sampled = test_and_calibrate(std::move(first), std::move(last), split.test(),
                                                  parts, fitted, random, config, context.quiet());
  if (of_given == 0) {
    const Phase phase = context.phase("links/vectors");
    trainer->train(graph.lists(), config.retraining);
  }
  const Phase phase = context.phase("links/calibration");
  const Fold rest = split.whole(whole_graph);
  // A new node has no vector of its own. The features copy the vectors, so these go back at once.
  Matrix& own = parts->complex.own;
  const Matrix kept = gather_rows(own, rest.new_nodes);
  for (Id node : rest.new_nodes) std::fill_n(own.row(node), own.cols(), 0.0F);
  FoldQueries whole(rest, parts->complex, *parts, random, config, context);
  for (Index k = 0; k < kept.rows(); ++k)
    std::copy_n(kept.row(k), own.cols(), own.row(rest.new_nodes[k]));
  move_calibrators(RelationHead(rest.graph, parts, whole.features()), whole, sampled, *parts,
                   random, config, context.quiet());
  const double measured = split.tune().span();
  parts->span = answered_span(graph, measured);
  for (auto& [key, calibrator] : parts->calibrators) {
    if (key.first == LinkKind::first_event || key.first == LinkKind::repeat)
      calibrator = calibrator.scaled(expected_growth(graph, measured));
  }
  return fitted;
}

}  // namespace graphkeel
