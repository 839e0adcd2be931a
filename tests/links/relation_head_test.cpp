#include "links/relations/relation_head.hpp"

#include <numeric>

#include "graph/facts.hpp"
#include "graph/hiding.hpp"
#include "ingest/draft/draft_schema.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/schema/read_tables.hpp"
#include "links/relations/complex_training.hpp"
#include "links/relations/fit_relation_head.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

constexpr Index kRing = 24;

/// A ring: `next` goes one on, `back` undoes it, and `faces` is symmetric.
GraphData ring_graph() {
  std::vector<Index> sources;
  std::vector<Index> targets;
  std::vector<std::string> relations;
  for (Index node = 0; node < kRing; ++node) {
    for (const auto& [name, step] :
         {std::pair("next", Index{1}), {"back", kRing - 1}, {"faces", kRing / 2}}) {
      sources.push_back(node);
      relations.emplace_back(name);
      targets.push_back((node + step) % kRing);
    }
  }
  const Table table{{{"source", sources}, {"relation", relations}, {"target", targets}}};
  return read_graph({table}, {{"relation", "relation"}}, Context(1));
}

constexpr Id kBack = 0;
constexpr Id kFaces = 1;
constexpr Id kNext = 2;

TEST(Triples, ASplitHidesALinkWithItsReverseOrItsInverse) {
  GraphData graph = ring_graph();
  EXPECT_THAT(returned_shares(graph), testing::ElementsAre(0, 1, 0));
  Random random(0, "test");
  const Array<Triple> hidden = split_triples(graph, 0.5, random);
  EXPECT_EQ(graph.link_count() + std::ssize(hidden), 3 * kRing);
  EXPECT_GT(std::ranges::count(hidden, kFaces, &Triple::relation), 0);
  for (const auto [source, relation, target] : hidden) {
    EXPECT_TRUE(rows_of(graph, Triple{source, relation, target}).empty());
    EXPECT_EQ(std::ranges::binary_search(hidden, Triple{target, relation, source}),
              relation == kFaces);
    if (relation == kFaces) continue;
    EXPECT_TRUE(
        std::ranges::binary_search(hidden, Triple{target, kBack + kNext - relation, source}));
  }
}

TEST(Triples, OnlyTrainingKeepsATwinAndOnlyIfTheDataHasLoneOnes) {
  const auto kept_twins = [](GraphData graph, Hiding hiding) {
    Random random(0, "test");
    return std::ranges::count_if(split_triples(graph, 0.3, random, hiding), [&](Triple link) {
      return link.relation != kFaces && graph.linked({link.source, link.target});
    });
  };
  GraphData graph = ring_graph();
  EXPECT_EQ(kept_twins(graph, Hiding::observed), 0);
  for (const Id node : {0, 5, 10}) hide_links(graph, rows_of(graph, Triple{node, kNext, node + 1}));
  graph = subgraph(graph, all_ids(graph.size()));
  EXPECT_GT(kept_twins(graph, Hiding::observed), 0);
  EXPECT_EQ(kept_twins(graph, Hiding::whole), 0);
}

TEST(RelationRules, CountsWhatStepsSayOfEachOther) {
  const GraphData graph = ring_graph();
  const RelationRules rules(graph, AnswerLists(graph));
  EXPECT_FLOAT_EQ(rules.pair(2 * kNext, 2 * kBack + 1), kRing / (kRing + 5.0F));
  EXPECT_EQ(rules.pair(2 * kNext, 2 * kBack), 0);
  EXPECT_GT(rules.regression(2 * kNext, 2 * kBack + 1), 0.7);
  EXPECT_EQ(rules.paths.size(), 0);  // the ring has no triangle
}

TEST(Complex, LearnsDirectionAndKeepsASymmetricRelationSo) {
  const GraphData graph = ring_graph();
  const Context context(2);
  for (const Index max_negatives : {4096, 8}) {
    ComplexModel model(graph, 16, 0);
    ComplexTrainer(model, graph, 0, context, 0, {.max_negatives = max_negatives, .max_epochs = 60})
        .train(AnswerLists(graph));
    Array<float> turned(model.width());
    const auto score = [&](Index from, Id relation, Index to) {
      model.ask(model.own.row(from), 2 * relation, turned.data());
      return std::inner_product(turned.begin(), turned.end(), model.own.row(to % kRing), 0.0F);
    };
    for (Index node = 0; node < kRing; ++node) {
      EXPECT_GT(score(node, kNext, node + 1), 1 + score(node, kNext, node + kRing - 1));
      EXPECT_NEAR(score(node, kFaces, node + 5), score((node + 5) % kRing, kFaces, node), 1e-4);
    }
  }
}

TEST(FilteredRanks, LeaveOutTrueAnswersAndShareTies) {
  GraphData graph = ring_graph();
  const Array<Triple> hidden = {{0, kNext, 1}, {0, kNext, 5}};
  hide_links(graph, rows_of(graph, hidden[0]));
  const LinkQuery query = {0, 2 * kNext};
  const RankTally ranks =
      total_of(filtered_ranks(*relation_popularity(GraphView(graph)), graph,
                              AnswerLists(graph, hidden), {&query, 1}, {}, Context(1)));
  // 21 wrong answers have one link each, as 5 has; 1 has lost its link.
  EXPECT_DOUBLE_EQ(ranks.mrr(), (1 / 22.0 + 1 / 11.5) / 2);
}

TEST(RelationHead, AnswersAlikeFromItsTensorsAndRefusesBrokenOnes) {
  GraphData ring = ring_graph();
  hide_links(ring, rows_of(ring, Triple{3, kNext, 4}));
  const GraphPtr graph = view_of(std::move(ring));
  const Context context(2);
  const auto parts = fit_relation_head(graph, {}, 8, 0, context, {.max_folds = 2}).parts;
  Tensors saved = parts->tensors();
  const LinkQuery query = {3, 2 * kNext};
  const RelationHead stage(graph, parts);
  const Scored found = stage.search({&query, 1}, 2, {}, context)[0][0];
  Answer best = {query, found.id, found.score};
  stage.rescore({&best, 1}, 1, context);
  EXPECT_EQ(best.node, 4);
  const Triple triple = query.answered_by(4);
  EXPECT_NEAR(RelationHead(graph, std::make_shared<RelationParts>(saved, *graph))
                  .scores({&triple, 1}, 1, context)[0],
              best.score, 1e-4);
  saved.set("complex/steps", Matrix(2, 16));
  EXPECT_THAT([&] { RelationParts(saved, *graph); }, fails_with("steps"));
}

TEST(Schema, ADraftReadsBackAsTypedTables) {
  using Numbers = std::vector<Index>;
  const std::map<std::string, Source> tables = {
      {"films", Table{{{"film_id", Numbers{1, 2, 3}},
                       {"genres", std::vector<std::string>{"a|b", "b", "a|c"}}}}},
      {"seen", Table{{{"user_id", Numbers{1, 1, 2}}, {"film_id", Numbers{1, 2, 2}}}}}};
  std::vector<DraftTable> named;
  for (const auto& [name, table] : tables) named.push_back({name, table});
  Options options;
  const std::string text = draft_schema(named, options, Context(1));
  const GraphData graph = read_tables(parse_schema(text, "draft"), {}, tables, options, Context(1));
  EXPECT_THAT(graph.nodes.text_of(all_ids(graph.size())),
              testing::ElementsAre("film:1", "film:2", "film:3", "user:1", "user:2"));
  EXPECT_THAT(graph.attributes.names.text_of(all_ids(3)),
              testing::ElementsAre("film.genres=a", "film.genres=b", "film.genres=c"));
  EXPECT_EQ(triple_at(graph, 0), (Triple{3, 0, 0}));
}

}  // namespace
}  // namespace graphkeel
