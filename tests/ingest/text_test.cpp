#include "core/tokenizer.hpp"
#include "graph/attribute_coding.hpp"
#include "ingest/inputs.hpp"

namespace graphkeel {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using TextInput = ReadingTest;

TEST(Tokens, KeepDigitsAndSplitScriptsWithoutSpaces) {
  EXPECT_EQ(tokens_of("The CAF\u00C9, AB-12x"), (Texts{"the", "caf\u00E9", "ab", "12x"}));
  EXPECT_THAT(tokens_of("北京市"), testing::UnorderedElementsAre("北", "京", "市", "北京", "京市"));
  EXPECT_EQ(pieces_of("caf\u00E9"), (Texts{"<ca", "caf", "af\u00E9", "f\u00E9>"}));
}

TEST_F(TextInput, KeepsCountsAndThePiecesOfShortTexts) {
  const Options text = {{"text", "bio"}};
  EXPECT_EQ(attributes_text(read({.attributes = "node,bio\na,Ox and ox\n"}, text)),
            "a/bio:ox:2 a/bio:~<an:1 a/bio:~<ox:2 a/bio:~and:1 a/bio:~nd>:1 a/bio:~ox>:2");
  const std::string prose = "node,bio\na," + join(Texts(20, "ox"), " ") + "\n";
  EXPECT_EQ(attributes_text(read({.attributes = prose}, text)), "a/bio:ox:20");
}

TEST_F(TextInput, LeavesOutRareTermsAndKeepsTheCommonest) {
  InputTexts texts = {.links = "0,1\n", .attributes = "node,bio\n"};
  for (int i = 0; i < 120; ++i)
    texts.attributes += fmt::format("{},x only{} pair{}\n", i, i, i / 2);
  const auto terms = [&](Options options) {
    options["text"] = "bio";
    return names_text(read(texts, options).attributes.names);
  };
  EXPECT_THAT(terms({}), testing::AllOf(Contains("bio:pair7"), Not(Contains("bio:only7"))));
  EXPECT_THAT(terms({{"min-frequency", 1}}), Contains("bio:only7"));
  EXPECT_THAT(terms({{"min-frequency", 3}}), Not(Contains("bio:pair7")));
  EXPECT_EQ(terms({{"max-terms", 2}}), (Texts{"bio:~<on", "bio:~<pa"}));
  EXPECT_THAT(terms({{"min-frequency", 500}}), testing::IsEmpty());
  EXPECT_THAT(notes_, HasSubstr("Lower --min-frequency"));
}

TEST_F(TextInput, ALongTextWeighsNoMoreThanAShortOne) {
  const auto weight_of_city = [&](int words) {
    InputTexts texts = {.links = "0,1\n", .attributes = "node,city,bio\n"};
    for (int i = 0; i < 20; ++i) {
      texts.attributes += fmt::format("{},c{},", i, i % 4);
      for (int k = 0; k < words; ++k) texts.attributes += fmt::format("w{} ", k + i % 5 * words);
      texts.attributes += "\n";
    }
    const Attributes attributes = read(texts, {{"text", "bio"}}).attributes;
    const Csr coded = AttributeCoding(attributes).coded(attributes).sparse;
    return coded.values[coded.offsets[1] - 1];  // the city is the last of the first node's
  };
  EXPECT_GT(weight_of_city(500), 0.5);
  EXPECT_NEAR(weight_of_city(500), weight_of_city(15), 1e-4);
}

TEST_F(TextInput, ManyNumberedMeasurementsAreADenseBlockAlsoOfNewNodes) {
  const auto table = [](const std::string& nodes) {
    std::string text = "node,age";
    for (int k = 0; k < 100; ++k) text += fmt::format(",e{}", k);
    for (const char node : nodes) {
      text += fmt::format("\n{},30.5", node);
      for (int k = 0; k < 100; ++k)
        text += k == 9 ? (node == 'b' ? "," : ",-1.5") : fmt::format(",{}", node - k - 0.5);
    }
    return text + "\n";
  };
  const GraphData old = read({.attributes = table("abc")});
  const GraphData grown = graph_from_tensors(
      graph_to_tensors(with_new_nodes(old, {scratch_.write("new.csv", table("z"))}, {}, context_)));
  const Attributes& attributes = grown.attributes;
  EXPECT_EQ(attributes.dense.width(), 100);
  EXPECT_EQ(attributes_text(grown), "a/age~30.5 b/age~30.5 c/age~30.5 z/age~30.5");
  const auto value = [&](const char* node, const char* name) {
    return attributes.value_of({grown.nodes.find(node), attributes.names.find(name)});
  };
  EXPECT_EQ(value("c", "e10"), 'c' - 10.5F);
  EXPECT_EQ(value("z", "e2"), 'z' - 2.5F);
  EXPECT_EQ(value("b", "e9"), std::nullopt);
  EXPECT_EQ(value("d", "e2"), std::nullopt);
  EXPECT_EQ(attributes.flattened().values->size(), attributes.entry_count());
}

}  // namespace
}  // namespace graphkeel
