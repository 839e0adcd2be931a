// Properties of seeded random graphs with awkward ids.
#include <set>

#include "core/random.hpp"
#include "ingest/inputs.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {
namespace {

constexpr int kRoundTripSeeds = 25;

Texts awkward_ids(Random& random) {
  const Texts pieces = {"a", "B",  "0",      "7", ",", ";", "\"", " ", "#",
                        "%", "NA", "\u00EB", "=", "|", "'", ".",  "-", "{"};
  std::set<std::string> ids;
  while (ids.size() < 30) {
    std::string id;
    for (Index count = 1 + random.below(3); count > 0; --count)
      id += pieces[random.below(std::ssize(pieces))];
    ids.insert(id);
  }
  return {ids.begin(), ids.end()};
}

Table shuffled_rows(Table table, std::uint64_t seed) {
  for (Column& column : table.columns) {
    Random same_order(seed, "rows");
    if (auto* texts = std::get_if<Texts>(&column.values)) same_order.shuffle(*texts);
    if (auto* numbers = std::get_if<std::vector<double>>(&column.values))
      same_order.shuffle(*numbers);
  }
  return table;
}

/// Links with repeats and self loops, attributes, labels and a split.
std::vector<Table> random_inputs(std::uint64_t seed) {
  Random random(seed, "round trip");
  const Texts ids = awkward_ids(random);
  const auto draw = [&](const Texts& from, std::size_t count) {
    Texts drawn(count);
    for (std::string& text : drawn) text = from[random.below(std::ssize(from))];
    return drawn;
  };
  const auto measure = [&](std::size_t count) {
    std::vector<double> values(count);
    for (double& value : values) value = random.normal() * 1000;
    return values;
  };
  return {{{{"source", draw(ids, 150)}, {"target", draw(ids, 150)}, {"weight", measure(150)}}},
          {{{"node", ids}, {"size", measure(30)}, {"team", draw({"red", "a, b", ""}, 30)}}},
          {{{"node", draw(ids, 20)}, {"label", draw({"x", "NA", " y"}, 20)}}},
          {{{"node", ids}, {"split", draw({"train", "val", "test", ""}, 30)}}}};
}

class RoundTrip : public ReadingTest {
 protected:
  template <class Door>
  GraphData read_through(const std::vector<Table>& tables, const Door& door) {
    return read_sources({door(tables[0]), door(tables[1]), door(tables[2]), door(tables[3])},
                        {{"multi-label", true}});
  }
  GraphData read_tables(const std::vector<Table>& tables) {
    return read_through(tables, std::identity());
  }
};

TEST_F(RoundTrip, WritingThenReadingReturnsTheGraph) {
  for (int seed = 0; seed < kRoundTripSeeds; ++seed) {
    const auto tables = random_inputs(seed);
    const GraphData graph = read_tables(tables);
    ASSERT_GT(graph.link_count(), 100);
    for (const char* extension : {".csv", ".tsv", ".npz"}) {
      const GraphData again = read_through(tables, [&](const Table& table) {
        auto path = scratch_ / (table.columns[1].name + extension);
        write_table(table, path);
        return path;
      });
      EXPECT_EQ(graph_print(again), graph_print(graph)) << seed << extension;
    }
    write_tensor_file({graph_to_tensors(graph), {}}, scratch_ / "graph");
    EXPECT_EQ(graph_print(graph_from_tensors(read_tensor_file(scratch_ / "graph").tensors)),
              graph_print(graph));
  }
}

TEST_F(RoundTrip, ShufflingRowsChangesNothing) {
  for (int seed = 0; seed < kRoundTripSeeds; ++seed) {
    const auto tables = random_inputs(seed);
    const GraphData graph = read_tables(tables);
    const GraphData again =
        read_through(tables, [&](const Table& table) { return shuffled_rows(table, seed); });
    EXPECT_EQ(graph_print(again), graph_print(graph)) << seed;
    EXPECT_EQ(reading_from_json(again.reading).links.repeats,
              reading_from_json(graph.reading).links.repeats);
  }
}

TEST_F(RoundTrip, EachNodeHasTheSplitOfItsOwnRow) {
  for (int seed = 0; seed < kRoundTripSeeds; ++seed) {
    const auto tables = random_inputs(seed);
    const GraphData graph = read_tables(tables);
    const Texts parts = {"", "train", "val", "test"};
    for (Index row = 0; row < tables[3].rows(); ++row) {
      const Id node = graph.nodes.find(tables[3].text("node")[row]);
      const std::string& given = tables[3].text("split")[row];
      EXPECT_EQ(parts[static_cast<int>(graph.split[node])],
                given.empty() && graph.has_label(node) ? "train" : given);
    }
  }
}

TEST_F(RoundTrip, TheTypeOfAColumnMakesNoDifference) {
  const GraphData from_files =
      read({"10,2\n2,0\n", "node,0,1\n0,0.1,1\n2,-2,0\n10,3,1\n", "0,5\n"});
  const auto values =
      std::make_shared<std::vector<float>>(std::vector<float>{0.1F, 1, -2, 0, 3, 1});
  const GraphData from_tables = read_sources(
      {Table{{{"source", std::vector<Index>{10, 2}}, {"target", std::vector<double>{2, 0}}}},
       Table{{{"node", Texts{"0", "2", "10"}}, {"", Vectors{{values, values->data()}, 3, 2}}}},
       Table{{{"node", std::vector<double>{0, 2}},
              {"label", std::vector<double>{5, std::nan("")}}}}});
  EXPECT_EQ(graph_print(from_tables), graph_print(from_files));
  const Table uneven = {{{"source", Texts{"a"}}, {"target", Texts{}}}};
  EXPECT_THAT([&] { read_sources({uneven}); }, fails_with("'target' has 0 rows"));
}

}  // namespace
}  // namespace graphkeel
