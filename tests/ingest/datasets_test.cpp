#include <algorithm>

#include "graphkeel/dataset.hpp"
#include "graphkeel/graph.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;

auto data_rows_of(const std::filesystem::path& path) {
  return std::ranges::count(contents_of(path), '\n') - 1;
}

TEST(Datasets, PlantedWritesItsTruthBesideTheGraph) {
  const Scratch scratch;
  write_dataset("planted", scratch / "out", {{"nodes", 400}, {"noise", 0.1}});
  EXPECT_EQ(data_rows_of(scratch / "out/edges.csv"), 2200);
  EXPECT_EQ(data_rows_of(scratch / "out/false_links.csv"), 200);
  EXPECT_EQ(data_rows_of(scratch / "out/features.csv"), 400 * 15);
  EXPECT_EQ(data_rows_of(scratch / "out/labels.csv"), 80);
  EXPECT_EQ(data_rows_of(scratch / "out/communities.csv"), 400);
}

TEST(Datasets, WordNetKeepsTaggedSensesAndTheirHypernyms) {
  const Scratch scratch;
  scratch.write(
      "data.noun",
      "  1 The licence\n"
      "01 03 n 01 animal 0 001 ~ 02 n 0000 | the living thing\n"
      "02 05 n 02 Dog 0 living_pet 0 003 @ 01 n 0000 + 03 v 0101 %p 04 n 0000 | the barker\n"
      "03 18 n 01 dog 0 002 @i 01 n 0000 ! 03 n 0101 | the living cad\n"
      "04 08 n 01 paw 0 000 | living foot\n");
  scratch.write("index.noun", "animal n 1 1 ~ 1 0 01\ndog n 2 0 2 2 02 03\npaw n 1 0 1 0 04\n");
  write_dataset("wordnet", scratch / "out", {{"source", (scratch / "").string()}});
  EXPECT_EQ(contents_of(scratch / "out/edges.csv"),
            "source,target\nanimal.n.01,dog.n.01\nanimal.n.01,dog.n.02\n");
  EXPECT_EQ(contents_of(scratch / "out/features.csv"),
            "node,attribute\nanimal.n.01,living\ndog.n.01,living\ndog.n.02,living\n");
  EXPECT_EQ(contents_of(scratch / "out/labels.csv"),
            "node,label\ndog.n.01,animal\ndog.n.02,person\n");
}

TEST(Datasets, WordNetHasItsKnownSize) {
  if (!std::filesystem::exists("/usr/share/wordnet/data.noun"))
    GTEST_SKIP() << "needs wordnet-base";
  const Scratch scratch;
  write_dataset("wordnet", scratch / "out");
  const Graph graph({scratch / "out/edges.csv", scratch / "out/features.csv"});
  EXPECT_EQ(graph.node_count(), 16191);
  EXPECT_EQ(graph.link_count(), 19744);
  EXPECT_EQ(data_rows_of(scratch / "out/labels.csv"), 16191 - 42);  // 42 are Tops
  EXPECT_THAT(contents_of(scratch / "out/edges.csv"), HasSubstr("\ncanine.n.02,dog.n.01\n"));
}

TEST(Datasets, MayBeWrittenTwiceButReplacesNothingElse) {
  const Scratch scratch;
  write_dataset("planted", scratch / "out", {{"nodes", 400}});
  write_dataset("planted", scratch / "out", {{"nodes", 400}});
  const auto own = scratch.write("labels.csv", "a,mine\n");
  EXPECT_THAT([&] { write_dataset("planted", own.parent_path()); },
              fails_with<Error>("labels.csv already exists"));
  EXPECT_EQ(contents_of(own), "a,mine\n");
  EXPECT_FALSE(std::filesystem::exists(scratch / "edges.csv"));
}

TEST(Datasets, ErrorsNameTheRemedyAndLeaveNothing) {
  const Scratch scratch;
  const auto wordnet = [&] {
    write_dataset("wordnet", scratch / "out", {{"source", (scratch / "").string()}});
  };
  EXPECT_THAT(wordnet, fails_with<FileError>("wordnet-base"));
  scratch.write("data.noun", "01 03 n 01 animal 0 001 ~ two n 0000 | a being\n");
  EXPECT_THAT(wordnet, fails_with("data.noun, line 1: 'two' is not a number"));
  scratch.write("data.noun", "");
  scratch.write("index.noun", "");
  EXPECT_THAT(wordnet, fails_with("no tagged nouns"));
  EXPECT_THAT([&] { write_dataset("cora", scratch / "out"); },
              fails_with<UsageError>("planted, wordnet"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

}  // namespace
}  // namespace graphkeel
