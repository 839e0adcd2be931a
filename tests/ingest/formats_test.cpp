// What other libraries can write is tested against them, in tests/cli/.
#include "ingest/inputs.hpp"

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
  EXPECT_THAT(refusal({"<?xml version='1.0'?><svg/>"}), HasSubstr("Export it as GraphML"));
  std::string nested;
  for (int depth = 0; depth < 60; ++depth)
    nested = "<graph><node id='a'>" + nested + "</node></graph>";
  EXPECT_THAT(refusal({"<graphml>" + nested + "</graphml>"}), HasSubstr("nests deeper"));
}

TEST_F(Formats, GraphmlKeepsItsDeclaredEncodingAndTypes) {
  const GraphData graph =
      read({"<?xml version='1.0' encoding='ISO-8859-1'?><graphml>"
            "<key id='k' for='node' attr.name='ward' attr.type='string'/><graph>"
            "<node id='Zo\xEB'><data key='k'>12</data></node>"
            "<node id='a'><data key='k'>7</data></node>"
            "<edge source='a' target='Zo\xEB'/></graph></graphml>"});
  EXPECT_EQ(attributes_text(graph), "Zo\u00EB/ward=12:1 a/ward=7:1");
}

TEST_F(Formats, GraphsAsTheirOwnToolsWriteThem) {
  const std::map<std::string, std::string> files = {
      {"Newman's GML",
       "Creator \"x\"\ngraph\n[\n node\n [\n id 1\n label \"a\"\n ]\n node [ id 2 label \"b&#38;\" "
       "graphics [ x 1.5 ] ]\n node [ id 3 label \"c\" ] node [ id 4 label \"lone\" ]\n"
       "edge [ source 1 target 2 value 2 ]\n# a remark\nedge [ source 3 target 2 value 1 ]\n]\n"},
      {"Pajek",
       "*Network n\r\n*Vertices 4\r\n1 \"a\" 0.1 0.2 0.5\r\n2 \"b&\" ic Red\r\n3 c\r\n4 lone\r\n"
       "*Arcs\r\n1 2 2 c Blue\r\n*Edges\r\n2 3 1\r\n"},
      {"Pajek's matrix",
       "*Vertices 4\n1 a\n2 b&\n3 c\n4 lone\n*Matrix\n0 2 0 0\n2 0 1 0\n0 1 0 0\n0 0 0 0\n"},
      {"D3", R"({"nodes": [{"name": "a"}, {"name": "b&"}, {"name": "c"}, {"name": "lone"}],
         "links": [{"source": 0, "target": 1, "value": 2}, {"source": 1, "target": 2, "value": 1}]})"},
      {"neighbours", R"({"a": {"b&": 2}, "b&": {"c": 1}, "c": {}, "lone": {}})"},
      {"Gephi's GEXF",
       R"(<gexf xmlns:viz="v"><graph><nodes><node id="a"><viz:position x="1" y="2"/></node>
         <node id="b&amp;"/><node id="c"/><node id="lone"/></nodes><edges>
         <edge id="0" source="a" target="b&amp;" weight="2.0"/><edge source="b&amp;" target="c"/>
         </edges></graph></gexf>)"}};
  for (const auto& [tool, text] : files) {
    SCOPED_TRACE(tool);
    const GraphData graph = read({text}, {{"strict", true}});
    EXPECT_EQ(links_text(graph), "a-b&:2 b&-c:1");
    EXPECT_EQ(graph.size(), 4);
    EXPECT_EQ(graph.attributes.count(), 0);
  }
}

TEST_F(Formats, FaultsInGmlPajekAndJsonAreNamed) {
  std::string deep_gml = "graph [";
  for (int depth = 0; depth < 200; ++depth) deep_gml += " a [";
  const std::map<std::string, std::string> faults = {
      {"graph [\n node [ id 1\n", "line"},
      {deep_gml, "nests deeper"},
      {"*Vertices 2\n*Edges\n1 3\n", "line 3: '3' is not a number from 1 to 2"},
      {"*Vertices 900000000\n*Edges\n1 2\n", "line 1"},
      {"*Vertices 2\n*Partition x\n", "Save the network alone"},
      {"{\"source\": 1, \"target\": 2}\n{\"source\": 1,, }\n", "line 2: this is not valid JSON"},
      {R"({"nodes": [1, 2], "links": [{"source": 1}]})", "a link without 'target'"},
      {std::string(200, '['), "nests deeper"}};
  for (const auto& [text, message] : faults) EXPECT_THAT(refusal({text}), HasSubstr(message));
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
