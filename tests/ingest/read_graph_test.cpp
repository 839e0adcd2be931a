#include "ingest/inputs.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using Links = ReadingTest;
using NodeLabels = ReadingTest;
using Joining = ReadingTest;
using NewNodeInput = ReadingTest;
using QueryInput = ReadingTest;

TEST_F(Links, RepeatsAreSummedInADirectionAndAveragedOverBoth) {
  const InputTexts texts = {
      "source,target,weight\na,b,1\na,b,2\nb,a,9\nb,c,5\nc,b,5\nc,c,1\nc,d,0\n"};
  EXPECT_EQ(links_text(read(texts)), "a-b:6 b-c:5");
  EXPECT_EQ(
      notes_,
      "Of 7 rows of links, merged 3 repeats, dropped 1 self loop, dropped 1 pair of weight 0.\n");
  EXPECT_EQ(read(texts).size(), 4);
  EXPECT_EQ(links_text(read(texts, {{"repeats", "count"}})), "a-b:3 b-c:2");
  EXPECT_EQ(links_text(read(texts, {{"repeats", "sum"}})), "a-b:12 b-c:10");
  EXPECT_EQ(links_text(read(texts, {{"repeats", "mean"}})), "a-b:4 b-c:5");
  EXPECT_EQ(links_text(read(texts, {{"repeats", "max"}})), "a-b:9 b-c:5");
  EXPECT_EQ(links_text(read({"a,b\na,b\nb,a\nb,c\n"})), "a-b b-c");
}

TEST_F(Links, NegativeWeightsStayUnlessDropped) {
  EXPECT_EQ(links_text(read({"a,b,-2\nb,c,3\n"})), "a-b:-2 b-c:3");
  EXPECT_EQ(links_text(read({"a,b,-2\nb,c,3\n"}, {{"drop-negative", true}})), "b-c:3");
}

TEST_F(Links, YearsAndTimesAreNoWeights) {
  const InputTexts texts = {"source,target,year\na,b,2019\n"};
  EXPECT_EQ(links_text(read(texts)), "a-b");
  EXPECT_THAT(notes_, HasSubstr("not used: 'year'"));
  EXPECT_EQ(links_text(read({"1 2 1082040961\n"})), "1-2");
  EXPECT_EQ(links_text(read(texts, {{"columns", "Source,2,year"}})), "a-b:2019");
  EXPECT_THAT(refusal(texts, {{"columns", "source,to"}}), HasSubstr("no column 'to'"));
}

TEST_F(Links, TwoSides) {
  const GraphData graph = read({.links = "user,item\nann,tea\nbo,tea\n",
                                .attributes = "node,attribute\ntea,hot\nsoup,hot\n"},
                               {{"bipartite", true}});
  EXPECT_EQ(sides_of(graph), (Array<std::uint8_t>{0, 0, 1, 1}));  // ann, bo, soup, tea

  InputTexts numbered = {.links = "1,1\n2,1\n", .labels = "node,label\n2,x\ntarget:1,y\n"};
  EXPECT_THAT(refusal(numbered, {{"bipartite", true}}), HasSubstr("--prefix-sides"));
  const GraphData prefixed = read(numbered, {{"prefix-sides", true}});
  EXPECT_EQ(links_text(prefixed), "source:1-target:1 source:2-target:1");
  EXPECT_EQ(labels_text(prefixed), "source:2/x target:1/y");
  EXPECT_EQ(read_pairs(scratch_.write("pairs", "1,1\n"), prefixed, NameKind::node),
            (Array<Pair>{{0, 2}}));
  numbered.labels = "node,label\n1,x\n";
  EXPECT_THAT(refusal(numbered, {{"prefix-sides", true}}), HasSubstr("side of '1' is not known"));
}

TEST_F(NodeLabels, AsToolsSaveThem) {
  for (const char* text :
       {"node,label\nb,y\na,x\nc,\n", "a x\nb y\n", "Class;ID\r\nx;a\r\ny;b\r\n",
        ",party\na,x\nb,y\n", ",who,party\n0,a,x\n1,b,y\n",
        "\"\",\"id\",\"label\"\n\"1\",\"a\",\"x\"\n\"2\",\"b\",\"y\"\n\"3\",\"c\",NA\n",
        "node,x,y\na,1,0\nb,0,1\nc,0,0\n", "id,name,label\na,Ann,x\nb,Bo,y\na,Ann,x\n"}) {
    const GraphData graph = read({.labels = text}, {{"strict", true}});
    EXPECT_EQ(labels_text(graph), "a/x b/y") << text;
    EXPECT_FALSE(graph.labels.multi);
    EXPECT_EQ(graph.size(), 4);
  }
  EXPECT_TRUE(read({.labels = "a,x\na,y\n"}).labels.multi);
  EXPECT_EQ(labels_text(read({.labels = "a,\"NA\"\n"})), "a/NA");
  EXPECT_THAT(refusal({.labels = "id,name,party\na,Ann,x\n"}), HasSubstr("--label-column"));
}

TEST_F(NodeLabels, NeverBecomeAttributes) {
  const std::string nodes = "id,party,age\na,x,30\nb,y,40\n";
  for (const InputTexts& texts :
       {InputTexts{.attributes = nodes}, {.attributes = nodes, .labels = nodes}}) {
    const GraphData graph = read(texts, {{"label-column", "party"}});
    EXPECT_EQ(labels_text(graph), "a/x b/y");
    EXPECT_EQ(attributes_text(graph), "a/age~30 b/age~40");
  }
}

TEST_F(NodeLabels, ANodeIsInOneSplit) {
  EXPECT_EQ(read({.split = "node,split\nd,TEST\na,train\nb,valid\n"}).split,
            (Array{SplitPart::train, SplitPart::val, SplitPart::none, SplitPart::test}));
  EXPECT_THAT(refusal({.split = "a,train\na,test\n"}),
              HasSubstr("line 2: 'a' is in another split"));
  EXPECT_THAT(refusal({.split = "a,trian\n"}), HasSubstr("'trian'"));
}

TEST_F(Joining, IdsThatMatchNothingAreNamed) {
  const InputTexts texts = {.attributes = "node,x\na,1\nb,1\nc,1\nD,1\n",
                            .labels = "node,label\nz,x\n"};
  EXPECT_EQ(read(texts).size(), 6);
  EXPECT_THAT(notes_, HasSubstr("1 node has links but no row of attributes: 'd'"));
  EXPECT_THAT(notes_, HasSubstr("1 node has only a label, and no link or attributes: 'z'"));
  EXPECT_THAT(notes_, HasSubstr("'d' and 'D' differ only in case or spaces"));
  EXPECT_THAT(refusal(texts, {{"strict", true}}), HasSubstr("only attributes"));
}

TEST_F(Joining, MangledIdsAreWarnedOf) {
  read({.links = "007,8\n", .labels = "7,x\n8,y\n"});
  EXPECT_THAT(notes_, HasSubstr("differ only in how the number is written"));
  read({"99999,1e+05\n"});
  EXPECT_THAT(notes_, HasSubstr("'1e+05' will not match"));
  read({"a,Zo\u00EB\na,Zoe\u0308\n"});
  EXPECT_THAT(notes_, HasSubstr("how Unicode spells them"));
  read({"1,2\n3,4\n5,6\n7,#N/A\n"});
  EXPECT_THAT(notes_, HasSubstr("All ids are whole numbers but '#N/A'"));
}

TEST_F(NewNodeInput, IsEncodedAsTheOldAndComesAfterIt) {
  const GraphData old = read({.links = "m,n,2\n",
                              .attributes = "node,age,team,bio\nm,30,1,red wine\nn,40,2,tea\n",
                              .labels = "m,x\n"},
                             {{"categories", "team"}, {"text", "bio"}});
  const GraphData grown = with_new_nodes(
      old,
      {scratch_.write("new.csv", "bio,team,node,age\ngreen tea,2,b,0\n,3,a,\nwine,1,m,99\n"),
       scratch_.write("new_links.csv", "b,m\nm,n\n")},
      {}, context_);
  EXPECT_EQ(names_text(grown.nodes), (Texts{"m", "n", "a", "b"}));
  EXPECT_EQ(links_text(grown), "m-n:2 m-b:1");
  EXPECT_EQ(attributes_text(grown),
            attributes_text(old) +
                " b/age~0 b/bio:tea:1 b/bio:~<te:1 b/bio:~ea>:1 b/bio:~tea:1 b/team=2:1");
  EXPECT_THAT(notes_, HasSubstr("does not have: 'team=3'"));
  EXPECT_THAT(notes_, HasSubstr("Left out 1 row between nodes that the model has"));
  EXPECT_THAT(notes_, HasSubstr("attributes of 1 node that the model has: 'm'"));
  EXPECT_EQ(labels_text(graph_from_tensors(graph_to_tensors(grown))), "m/x");
}

TEST_F(QueryInput, KeepsItsOrderAndNamesUnknownIds) {
  const GraphData graph = read(
      {.links = "ann,bob\nbob,New York\n", .attributes = "node,x\nann,1\n"}, {{"columns", "1,2"}});
  const auto pairs = [&](const std::string& text, NameKind second = NameKind::node) {
    return read_pairs(scratch_.write("pairs.csv", text), graph, second);
  };
  EXPECT_EQ(pairs("source,target,score\nbob,ann,0.5\nbob,ann,1\n"), (Array<Pair>{{2, 1}, {2, 1}}));
  EXPECT_EQ(pairs("attribute,node\nx,bob\n", NameKind::attribute), (Array<Pair>{{2, 0}}));
  EXPECT_THAT([&] { pairs("anne,bob\nann,bob\n"); },
              fails_with("line 1: There is no node 'anne'. Did you mean 'ann'?"));
  for (const char* text : {"New York\nann\n", "node\nNew York\nann\n"}) {
    EXPECT_EQ(read_ids(scratch_.write("ids", text), graph, NameKind::node), (Array<Id>{0, 1}));
  }
}

}  // namespace
}  // namespace graphkeel
