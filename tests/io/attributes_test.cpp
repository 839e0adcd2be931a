#include "features/tokenizer.hpp"
#include "io/inputs.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using AttributeInput = ReadingTest;

TEST_F(AttributeInput, WideTablesAndTripletsAgree) {
  for (const char* text :
       {"id,age,cat,team\nb,0,2,\na,41.5,1,red\nc,,0,blue\nd,29,0,\n",
        "Team;Node;age;cat\nred;a;41,5;TRUE\n;b;0;2\nblue;c;NA;FALSE\nNA;d;29;0\n",
        "node,feature,value\na,age,41.5\nb,age,0\nd,age,29\na,cat,1\nb,cat,2\na,team,red\nc,team,"
        "blue\n",
        "a age 41.5\nb age 0\nd age 29\na cat 1\nb cat 2\na team red\nc team blue\na cat 1\n"}) {
    std::string expected = "a/age~41.5 a/cat:1 a/team=red:1 b/age~0 b/cat:2 c/team=blue:1 d/age~29";
    if (std::string_view(text).starts_with("Team")) {
      expected = "a/Team=red:1 a/age~41.5 a/cat:1 b/age~0 b/cat:2 c/Team=blue:1 d/age~29";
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
  EXPECT_EQ(numeric, (Texts{"dense", "rare", "signed"}));
  EXPECT_EQ(graph.attributes.count(), 7);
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
