#include "links/relations/long_rules.hpp"

#include "support/graphs.hpp"

namespace graphkeel {
namespace {

TEST(LongRules, FindTheChainThatImpliesARelation) {
  // A person works at a firm, which is in a town, which is in a country: that is where they live.
  Texts columns[3];
  const auto add = [&](char from, Index a, const char* relation, char to, Index b) {
    columns[0].push_back(from + std::to_string(a));
    columns[1].emplace_back(relation);
    columns[2].push_back(to + std::to_string(b));
  };
  for (Index k = 0; k < 300; ++k) {
    add('p', k, "works_at", 'f', k);
    add('f', k, "is_in", 't', k % 150);
    if (k < 150) add('t', k, "part_of", 'c', k % 30);
    add('p', k, "lives_in", 'c', k % 30);
  }
  const Graph read(
      {Table{{{"source", columns[0]}, {"relation", columns[1]}, {"target", columns[2]}}}},
      {{"relation", "relation"}});
  const GraphView& graph = *GraphAccess::data(read);
  const auto step = [&](const char* name) {
    const auto& all = graph.schema.relations;
    return static_cast<Step>(2 * (std::ranges::find(all, name, &Relation::name) - all.begin()));
  };
  const LongRules rules(LongRules(graph, graph.lists(), Context(2)).tensors(), graph.schema);
  ASSERT_FALSE(rules.of(step("lives_in")).empty());
  const LongRules::Rule best = rules.of(step("lives_in"))[0];
  EXPECT_EQ(best.body, (LongRules::Body{step("works_at"), step("is_in"), step("part_of")}));
  EXPECT_GT(best.confidence, 0.7);
  Array<Id> ends;
  LongRules::for_ends(graph.lists(), graph.nodes.find("p47"), best.body,
                      [&](Id end, float) { ends.push_back(end); });
  EXPECT_EQ(ends, Array{graph.nodes.find("c17")});
}

}  // namespace
}  // namespace graphkeel
