// NumPy's formats are tested against NumPy itself, in tests/cli/test_inputs.py.
#include "io/inputs.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using Formats = ReadingTest;

TEST_F(Formats, GraphmlWithDefaultsAndNesting) {
  const InputTexts texts = {R"(<?xml version="1.0"?>
    <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
      <key id="d0" for="node" attr.name="team"><default>red</default></key>
      <key id="d1" for="node" attr.name="age" attr.type="int"/>
      <key id="d2" for="edge" attr.name="weight" attr.type="double"/>
      <key id="d3" for="edge" attr.name="weight" attr.type="long"/>
      <key id="d4" for="node" yfiles.type="nodegraphics"/>
      <graph edgedefault="directed">
        <edge source="a" target="b&amp;c"><data key="d2">2.5</data></edge>
        <node id="a"><data key="d1">41</data><data key="d4">box</data></node>
        <node id="b&amp;c"><data key="d0">blue</data>
          <graph><node id="d"/><edge source="d" target="a"/></graph></node>
        <node id="lone"/>
        <edge source="d" target="b&amp;c"><data key="d3">3</data></edge>
      </graph>
    </graphml>)"};
  const GraphData graph = read(texts, {{"label-column", "team"}});
  EXPECT_EQ(links_text(graph), "a-b&c:2.5 a-d:1 b&c-d:3");
  EXPECT_EQ(attributes_text(graph), "a/age~41");
  EXPECT_EQ(labels_text(graph), "a/red b&c/blue d/red lone/red");
}

TEST_F(Formats, GraphmlThatCannotBeRead) {
  EXPECT_THAT(refusal({"<graphml>\n<graph>\n</graphml>"}), HasSubstr("line 3"));
  EXPECT_THAT(refusal({"<graphml><graph/><graph/></graphml>"}), HasSubstr("2 graphs"));
  EXPECT_THAT(refusal({"<graphml><graph><hyperedge/></graph></graphml>"}), HasSubstr("hyperedges"));
  EXPECT_THAT(refusal({"<?xml version='1.0'?><gexf/>"}), HasSubstr("Export it as GraphML"));
  std::string nested;
  for (int depth = 0; depth < 60; ++depth)
    nested = "<graph><node id='a'>" + nested + "</node></graph>";
  EXPECT_THAT(refusal({"<graphml>" + nested + "</graphml>"}), HasSubstr("nests deeper"));
}

TEST_F(Formats, MatrixMarket) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n%remark\n";
  const GraphData graph =
      read({"%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n",
            banner + "4 3 1\n2 3 1\n"});
  EXPECT_EQ(links_text(graph), "1-2 2-3");
  EXPECT_EQ(graph.size(), 4);
  EXPECT_EQ(attributes_text(graph), "2/3:1");
  EXPECT_EQ(graph.attributes.count(), 3);
  EXPECT_EQ(
      links_text(read({"%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n5\n0\n"})),
      "1-2:2 2-3:5");

  const InputTexts oblong = {banner + "1 2 1\n1 1 4\n"};
  EXPECT_THAT(refusal(oblong), HasSubstr("--prefix-sides"));
  EXPECT_EQ(names_text(read(oblong, {{"prefix-sides", true}}).nodes),
            (Texts{"source:1", "target:1", "target:2"}));
  EXPECT_THAT(refusal({banner + "2 2 2\n1 2 1\n"}), HasSubstr("cut short"));
  EXPECT_THAT(refusal({banner + "2 2 1\n0 1 1\n"}), HasSubstr("counts from 1"));
  EXPECT_THAT(refusal({banner + "900000000 900000000 1\n1 2 1\n"}), HasSubstr("declares"));
}

TEST_F(Formats, LinqsCitesBringTheirContent) {
  const auto content = scratch_.write("tiny.content", "p1\t0\t1\t0\ttheory\n7\t1\t1\t0\tagents\n");
  for (const GraphSources& sources : {GraphSources{scratch_.write("tiny.cites", "7 p1\n")},
                                      {scratch_.write("other.txt", "7 p1\n"), content}}) {
    const GraphData graph = read_sources(sources);
    EXPECT_EQ(attributes_text(graph), "7/0:1 7/1:1 p1/1:1");
    EXPECT_EQ(graph.attributes.count(), 3);
    EXPECT_EQ(labels_text(graph), "7/agents p1/theory");
  }
}

}  // namespace
}  // namespace graphkeel
