#include <zlib.h>

#include "formats/file/limits.hpp"
#include "ingest/inputs.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using Delimited = ReadingTest;

TEST_F(Delimited, WeightedLinksAsToolsSaveThem) {
  const std::map<std::string, std::string> files = {
      {"clean", "source,target,weight\na,b,1.5\nb,c,2\nc,d,1250\n"},
      {"no header or final newline", "a,b,1.5\nb,c,2\nc,d,1250"},
      {"Excel", "\xEF\xBB\xBFSource,Target,Weight\r\na,b,1.5\r\nb,c,2\r\nc,d,\"1,250\"\r\n,,\r\n"},
      {"Excel in German", "sep=;\nSource;Target;Weight\na;b;1,5\nb;c;2\nc;d;1.250\n"},
      {"titles", "My links,,\nMay 2024,,\n,,\nsource,target,weight\na,b,1.5\nb,c,2\nc,d,1250\n"},
      {"title over other names", "My links\nwho\twhom\tweight\na\tb\t1.5\nb\tc\t2\nc\td\t1250\n"},
      {"offset table", ",,,\n,source,target,weight\n,a,b,1.5\n,b,c,2\n,c,d,1250\n"},
      {"pandas", ",source,target,weight\n0,a,b,1.5\n1,b,c,2.0\n2,c,d,1250.0\n"},
      {"pandas without names", ",0,1,2\n0,a,b,1.5\n1,b,c,2.0\n2,c,d,1250.0\n"},
      {"pandas without header", "0,a,b,1.5\n1,b,c,2.0\n2,c,d,1250.0\n"},
      {"write.csv",
       "\"\",\"from\",\"to\",\"weight\"\n\"1\",\"a\",\"b\",1.5\n\"2\",\"b\",\"c\",2\n\"3\",\"c\","
       "\"d\",1.25e+03\n"},
      {"write.table",
       "\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" 1.5\n\"2\" \"b\" \"c\" 2\n\"3\" \"c\" \"d\" "
       "1250\n"},
      {"NetworkX",
       "a b {'weight': 1.5, 'x': 1}\nb c {'x': 1, 'weight': 2}\nc d {'weight': np.float64(1250.0), "
       "'x': 1}\n"},
      {"Gephi",
       "Source,Target,Type,Id,Label,Weight\ra,b,Undirected,0,,1.5\rb,c,Undirected,1,,2\rc,d,"
       "Undirected,2,,1250"},
      {"Neo4j", ":START_ID(P),weight:float,:END_ID(P),:TYPE\na,1.5,b,K\nb,2,c,K\nc,1250,d,K\n"},
      {"SNAP",
       "# A graph\n# Nodes: 4, Edges: 3\n# "
       "FromNodeId\tToNodeId\tWeight\na\tb\t1.5\nb\tc\t2\nc\td\t1250\n"},
      {"KONECT",
       "% sym posweighted\n%3 4 4\na b 1.5 1247658439\nb c 2 1247658440\nc d 1250 1247658441\n"},
      {"lined up", "  a   b \t1.5\n  b   c   2  # strong\n\n  c\td  1250\n"},
      {"spaces", "source , target , weight\na, b, 1.5 \n \"b\", c, 2\nc, d, 1 250\n"},
      {"column order", "Weight (kg)|Year|TARGET|Source\n1.5|2019|b|a\n2|2020|c|b\n1250|2021|d|c\n"},
      {"final separators", "source,target,weight,\na,b,1.5,\nb,c,2,\nc,d,1250,\n"},
      {"files joined",
       "source,target,weight\na,b,1.5\n\xEF\xBB\xBFsource,target,weight\nb,c,2\nc,d,1250\n"}};
  for (const auto& [tool, text] : files) {
    SCOPED_TRACE(tool);
    const GraphData graph = read({text}, {{"strict", true}});
    EXPECT_EQ(links_text(graph), "a-b:1.5 b-c:2 c-d:1250");
    EXPECT_EQ(graph.size(), 4);
  }
}

TEST_F(Delimited, IdsComeBackAsTypedAndInCanonicalOrder) {
  const GraphData graph =
      read({"source,target\n10,9\n007,7\nNA,Zo\u00EB\n\"Lima, Peru\",\" x \"\n"
            "\"two\nlines\",\"5\"\" disk\"\n91827364554637281910,O'Neil\n"});
  EXPECT_EQ(names_text(graph.nodes),
            (Texts{"7", "007", "9", "10", "91827364554637281910", " x ", "5\" disk", "Lima, Peru",
                   "NA", "O'Neil", "Zo\u00EB", "two\nlines"}));
}

TEST_F(Delimited, IdsWithSpacesDoNotChooseTheSeparator) {
  EXPECT_EQ(links_text(read({"Ann Lee,Bo Ek\nBo Ek,Cy Po\n"})), "Ann Lee-Bo Ek Bo Ek-Cy Po");
}

TEST_F(Delimited, HashtagsAreNotComments) {
  EXPECT_EQ(links_text(read({"source,target\n#ai,#ml\n# a remark\n#ml,x\n"})), "#ai-#ml #ml-x");
  EXPECT_THAT(notes_, testing::Not(HasSubstr("for an id")));
  EXPECT_EQ(links_text(read({"source,target\n#old,x\na,x\n"})), "#old-x a-x");
  EXPECT_THAT(notes_, HasSubstr("took '#old' on line 2 for an id"));
}

TEST_F(Delimited, AHeaderInDoubtIsAWarningThatAFlagSettles) {
  const InputTexts texts = {"mentor,pupil\na,b\nb,c\n"};
  EXPECT_THAT(refusal(texts, {{"strict", true}}), HasSubstr("--header"));
  EXPECT_EQ(links_text(read(texts, {{"header", true}, {"strict", true}})), "a-b b-c");
  EXPECT_EQ(read(texts, {{"no-header", true}, {"strict", true}}).link_count(), 3);
  EXPECT_EQ(links_text(read({"mentor,pupil\n1,2\n2,3\n"})), "1-2 2-3");
  EXPECT_EQ(links_text(read({"from,to\nto,and\n"})), "and-to from-to");
}

TEST_F(Delimited, AWordOverManyCodesIsAHeaderBesideAColumnOfWords) {
  std::string rows;
  for (int k = 0; k < 30; ++k) rows += "a" + std::to_string(k) + (k < 9 ? ",tent\n" : ",hose\n");
  EXPECT_EQ(read({"account,product\n" + rows}, {{"strict", true}}).link_count(), 30);
  EXPECT_EQ(read({"admin,tent\n" + rows}, {{"strict", true}}).link_count(), 31);
}

TEST_F(Delimited, NoHeaderSparesFilesThatPlainlyHaveOne) {
  const GraphData graph =
      read({.links = "a,b\n", .labels = "node,label\na,x\n"}, {{"no-header", true}});
  EXPECT_EQ(labels_text(graph), "a/x");
}

TEST_F(Delimited, AnAmbiguousNumberNeedsTheDecimalMark) {
  const InputTexts texts = {"source;target;weight\na;b;1,250\n"};
  EXPECT_THAT(refusal(texts), HasSubstr("line 2: '1,250' is 1250 with --decimal point"));
  EXPECT_EQ(links_text(read(texts, {{"decimal", "comma"}})), "a-b:1.25");
  EXPECT_EQ(links_text(read(texts, {{"decimal", "point"}})), "a-b:1250");
  EXPECT_EQ(links_text(read({"a\tb\t1.250\n"})), "a-b:1.25");
}

TEST_F(Delimited, FaultsAreNamedWithTheirLine) {
  const std::map<std::string, std::string> faults = {
      {"", "links.csv is empty"},
      {"source,target\n", "has no rows"},
      {"a\nb\n", "needs two columns"},
      {"a,a\n", "no link between two nodes"},
      {"node,label\na,x\n", "as labels or attributes do"},
      {"source,target\na,b\n\nb,\n", "line 4: the link has no target"},
      {"source,target\n\"a\nb\",c\nLima, Peru,c\n",
       "line 4: the row that starts with 'Lima' has 3"},
      {"source,target,weight\na,b,1\nb,c\n", "line 3: the row that starts with 'b' has 2"},
      {"source,target\na,b\n\"b,c\nc,d\n", "line 3: a quote is never closed"},
      {"source,target\na,b\n\"b,c\n\"c\",d\n", "line 3: a quote is not closed"},
      {"source,target,weight\na,b,1\nb,c,inf\n", "line 3: the weight 'inf'"},
      {"source,target,weight\na,b,\n", "line 2: the weight is missing"},
      {"source,target,weight\na,b,1e60\n", "beyond the range"},
      {"source,target,weight\na,b,1e-60\n", "beyond the range"},
      {"0,1,1,0,0,1\n1,0,0,1,1,0\n", "adjacency matrix"},
      {"% bip unweighted\n1 1\n1 2\n", "--prefix-sides"},
      {"nodedef>name VARCHAR\n", "Export it as GraphML"},
      {"PK\x03\x04 and no more", "zip file"}};
  for (const auto& [text, message] : faults) EXPECT_THAT(refusal({text}), HasSubstr(message));
  EXPECT_THAT([&] { read_sources({scratch_ / "absent.csv"}); },
              fails_with<FileError>("absent.csv"));
}

TEST_F(Delimited, OtherEncodingsNeedTheirFlag) {
  const InputTexts latin = {"a,b\nb,Zo\xEB\n"};
  EXPECT_THAT(refusal(latin), testing::AllOf(HasSubstr("line 2"), HasSubstr("--encoding")));
  EXPECT_EQ(links_text(read(latin, {{"encoding", "windows-1252"}})), "Zo\u00EB-b a-b");
  const InputTexts wide = {std::string("\xFF\xFEx\0,\0y\0", 8)};
  EXPECT_THAT(refusal(wide), HasSubstr("--encoding"));
  EXPECT_EQ(links_text(read(wide, {{"encoding", "utf-16"}})), "x-y");
  EXPECT_THAT([&] { read(latin, {{"encoding", "runes"}}); }, fails_with<UsageError>("'runes'"));
}

TEST_F(Delimited, GzipIsReadAndACutOneRefused) {
  const auto path = scratch_ / "links.csv.gz";
  for (const char* member : {"source,target\na,b\n", "b,c\n"}) {
    gzFile file = gzopen(path.c_str(), "ab");
    gzputs(file, member);
    gzclose(file);
  }
  EXPECT_EQ(links_text(read_sources({path})), "a-b b-c");
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 5);
  EXPECT_THAT([&] { read_sources({path}); }, fails_with("incomplete gzip"));
}

TEST_F(Delimited, LimitsAreRefusedByName) {
  EXPECT_THAT(refusal({"source,target\na," + std::string(kMaxFieldBytes + 1, 'x')}),
              HasSubstr("16 MiB"));
  EXPECT_THAT(refusal({"source,target\na" + std::string(kMaxColumns, ',')}),
              HasSubstr("over 1,000,000 columns"));
  EXPECT_THAT([] { require_memory(1e18, "it"); }, fails_with("GB of memory"));
}

}  // namespace
}  // namespace graphkeel
