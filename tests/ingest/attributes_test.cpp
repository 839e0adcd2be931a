#include "core/tokenizer.hpp"
#include "ingest/inputs.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using AttributeInput = ReadingTest;

TEST_F(AttributeInput, WideTablesAndTripletsAgree) {
  for (const char* text :
       {"id,age,cat,team\nb,0,1,\na,41.5,1,red\nc,,0,blue\nd,29,0,\n",
        "Team;Node;age;cat\nred;a;41,5;TRUE\n;b;0;1\nblue;c;NA;FALSE\nNA;d;29;0\n",
        "node,feature,value\na,age,41.5\nb,age,0\nd,age,29\na,cat,1\nb,cat,1\na,team,red\nc,team,"
        "blue\n",
        "a age 41.5\nb age 0\nd age 29\na cat 1\nb cat 1\na team red\nc team blue\na cat 1\n"}) {
    std::string expected = "a/age~41.5 a/cat:1 a/team=red:1 b/age~0 b/cat:1 c/team=blue:1 d/age~29";
    if (std::string_view(text).starts_with("Team")) {
      expected = "a/Team=red:1 a/age~41.5 a/cat:1 b/age~0 b/cat:1 c/Team=blue:1 d/age~29";
    }
    EXPECT_EQ(attributes_text(read({.attributes = text}, {{"strict", true}})), expected) << text;
  }
}

TEST_F(AttributeInput, KindsFollowFromTheValues) {
  const GraphData graph = read({.attributes = "node,flag,count,tfidf,signed,dense,rare,never\n"
                                              "a,1,1,0.3,-1,0.5,52000,0\n"
                                              "b,1,1,0,0,0.7,,0\n"
                                              "c,1,4,0,0,0.1,,0\n"
                                              "d,0,2,0,0,0.2,,0\n"});
  Texts numeric;
  for (Id id = 0; id < graph.attributes.count(); ++id) {
    if (graph.attributes.is_numeric(id)) numeric.emplace_back(graph.attributes.names[id]);
  }
  EXPECT_EQ(numeric, (Texts{"count", "dense", "rare", "signed"}));
  EXPECT_EQ(graph.attributes.count(), 7);
}

TEST_F(AttributeInput, ACountWithItsZerosIsAMeasurementAndCountsOfWordsAreNot) {
  EXPECT_EQ(attributes_text(read({.attributes = "node,children\na,0\nb,1\nc,1\nd,3\n"})),
            "a/children~0 b/children~1 c/children~1 d/children~3");
  const InputTexts words = {.attributes = "node,w1,w2\na,0,1\nb,2,0\nc,1,1\n"};
  EXPECT_EQ(attributes_text(read(words)), "a/w2:1 b/w1:2 c/w1:1 c/w2:1");
  EXPECT_THAT(notes_, HasSubstr("--numeric"));
  EXPECT_EQ(attributes_text(read(words, {{"numeric", "w1"}})),
            "a/w1~0 a/w2:1 b/w1~2 c/w1~1 c/w2:1");
  EXPECT_THAT(refusal({.attributes = "node,x\na,1\nb,tall\nc,wide\n"}, {{"numeric", "x"}}),
              HasSubstr("line 3: 'tall' is not a number"));
}

constexpr const char* kLinksOfThree = "source,target\na,b\nb,c\n";

TEST_F(AttributeInput, ListsInACell) {
  for (const char* text : {"node,tags\na,x|y\nb,y\nc,y | z\n",
                           "node,tags\na,\"['x', 'y']\"\nb,['y']\nc,\"['y', 'z']\"\n"}) {
    EXPECT_EQ(attributes_text(read({kLinksOfThree, text}, {{"strict", true}})),
              "a/tags=x:1 a/tags=y:1 b/tags=y:1 c/tags=y:1 c/tags=z:1");
  }
  EXPECT_EQ(attributes_text(read({.attributes = "node,tags\na,['x']\nb,[]\n"})), "a/tags=x:1");
  const InputTexts commas = {kLinksOfThree, "node\ttags\na\tx, y\nb\ty\nc\ty, z\n"};
  EXPECT_THAT(refusal(commas, {{"strict", true}}), HasSubstr("--lists"));
  const InputTexts places = {"source,target\na,b\n", "node\tcity\na\tLima, Peru\nb\tCusco, Peru\n"};
  EXPECT_EQ(read(places, {{"strict", true}}).attributes.count(), 2);
}

TEST_F(AttributeInput, VectorsInACell) {
  for (const char* text : {"node,v\na,\"[0.5, -1]\"\nb,\"[0.25, 2.0]\"\nc,\n",
                           "node,v\na,[ 0.5  -1. ]\nb,[0.25 2.  ]\nc,\n"}) {
    EXPECT_EQ(attributes_text(read({kLinksOfThree, text}, {{"strict", true}})),
              "a/v0~0.5 a/v1~-1 b/v0~0.25 b/v1~2");
  }
}

TEST_F(AttributeInput, DatesAreDaysSince1970) {
  for (const char* text : {"node,on\na,1970-01-13\nb,1970-02-01 12:00\nc,\n",
                           "node,on\na,13/01/1970\nb,1/2/1970 12:00\nc,\n",
                           "node;on\na;13.01.1970\nb;01.02.1970 12:00\nc;NaT\n"}) {
    EXPECT_EQ(attributes_text(read({kLinksOfThree, text}, {{"strict", true}})),
              "a/on~12 b/on~31.5");
  }
  const InputTexts either = {"source,target\na,b\n", "node,on\na,02/01/1970\nb,03/01/1970\n"};
  EXPECT_THAT(refusal(either, {{"strict", true}}), HasSubstr("--date-order"));
  EXPECT_EQ(attributes_text(read(either, {{"date-order", "day-first"}})), "a/on~1 b/on~2");
}

TEST_F(AttributeInput, NewNodesAreReadAsTheOldOnesWere) {
  const GraphData old =
      read({.attributes = "node,tags,on,v\na,x|y,13/01/1970,[1.5 2]\nb,y,14/01/1970,[-1 3.5]\n"});
  const auto file = scratch_.write("new.csv", "node,tags,on,v\ne,y|x,02/01/1970,[0.5 1]\n");
  EXPECT_THAT(attributes_text(with_new_nodes(old, {.attributes = file}, {}, context_)),
              testing::EndsWith(" e/on~1 e/tags=x:1 e/tags=y:1 e/v0~0.5 e/v1~1"));
}

TEST_F(AttributeInput, ANodeMayBeCalledAsTheColumnOfIdsIs) {
  const char* links = "source,target\nleaf,node\nroot,node\nroot,term\n";
  EXPECT_EQ(attributes_text(read({links, "node,x\nleaf,0.5\nnode,1.5\nroot,2\n"})),
            "leaf/x~0.5 node/x~1.5 root/x~2");
  EXPECT_EQ(attributes_text(read({links, "term,x,y\nleaf,0.5,2\nterm,1.5,3\n"})),
            "leaf/x~0.5 leaf/y~2 term/x~1.5 term/y~3");
}

TEST_F(AttributeInput, LeadingZerosMarkCodes) {
  const InputTexts texts = {.attributes = "node,zip\na,02139\nb,94110\n"};
  EXPECT_EQ(attributes_text(read(texts)), "a/zip=02139:1 b/zip=94110:1");
  EXPECT_EQ(attributes_text(read(texts, {{"numeric", "zip"}})), "a/zip~2139 b/zip~94110");
}

TEST_F(AttributeInput, AColumnCalledFeatureMayBeOne) {
  EXPECT_EQ(attributes_text(read({.attributes = "node,feature\na,[0.5 -1]\nb,[2 1.5]\n"})),
            "a/feature0~0.5 a/feature1~-1 b/feature0~2 b/feature1~1.5");
  EXPECT_EQ(attributes_text(read({.attributes = "node,feature\na,0.5\nb,-1.5\n"})),
            "a/feature~0.5 b/feature~-1.5");
}

TEST_F(AttributeInput, WithoutAValueEachIsOne) {
  for (const char* text : {"node,attribute\na,x\na,y\na,x\n", "a,x\na,y\n"}) {
    EXPECT_EQ(attributes_text(read({.attributes = text})), "a/x:1 a/y:1");
  }
}

TEST_F(AttributeInput, AColumnOfNamesIsLeftOutWithAWarning) {
  InputTexts texts = {.links = "0,1\n", .attributes = "node,name\n"};
  for (int i = 0; i < 12; ++i) texts.attributes += fmt::format("{0},The page {0}\n", i);
  EXPECT_EQ(read(texts).attributes.count(), 0);
  EXPECT_THAT(notes_, HasSubstr("left out 'name'"));
  EXPECT_EQ(read(texts, {{"categories", "name"}}).attributes.count(), 12);
  EXPECT_THAT(names_text(read(texts, {{"text", "name"}}).attributes.names),
              testing::Contains("name:page"));
  EXPECT_THAT(refusal(texts, {{"text", "title"}}), HasSubstr("no attribute 'title'"));
}

TEST_F(AttributeInput, DirtyNumbersAreNotTakenForCategoriesInSilence) {
  const InputTexts texts = {.attributes = "node,age\na,41\nb,about 30\nc,29\n"};
  EXPECT_THAT(refusal(texts), HasSubstr("line 3: 'about 30' is not a number"));
  EXPECT_EQ(read(texts, {{"ignore", "age"}}).attributes.count(), 0);
  read({.attributes = "node,price\na,$12\nb,$15\n"});
  EXPECT_THAT(notes_, HasSubstr("since '$12' is not a number"));
}

TEST_F(AttributeInput, ContradictionsAreRefused) {
  EXPECT_THAT(refusal({.attributes = "node,age\na,41\na,42\n"}),
              HasSubstr("gives 'a' two values of 'age': 41 and 42"));
  EXPECT_THAT(refusal({.attributes = "node,x,x\na,1,2\n"}), HasSubstr("two columns called 'x'"));
}

TEST(Words, AreFoldedAndLongEnoughAndNoStopWords) {
  EXPECT_EQ(words_of("The CAF\u00C9's cafe\u0301\u2014an old_dog, 42nd"),
            (Texts{"caf\u00E9", "caf\u00E9", "old", "dog"}));
}

}  // namespace
}  // namespace graphkeel
