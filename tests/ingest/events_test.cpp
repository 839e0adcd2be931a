#include "ingest/graph/event_times.hpp"
#include "ingest/inputs.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr double kMarchFifth = 1'709'596'800;  // 2024, at midnight in UTC
constexpr double kHalfPastTwo = kMarchFifth + 14.5 * 3600;

/// "a-b@3 b-a@4" or, with weights, "a-b:2@3".
std::string events_text(const GraphData& graph) {
  const std::string links = links_text(graph) + " ";
  Texts events;
  std::size_t begin = 0;
  for (double time : graph.links.times) {
    const std::size_t end = links.find(' ', begin);
    events.push_back(links.substr(begin, end - begin) + "@" + time_text(graph, time));
    begin = end + 1;
  }
  return join(events, " ");
}

class Events : public ReadingTest {
 protected:
  static InputTexts with_times(const Texts& cells) {
    std::string links = "source,target,time\n";
    for (const std::string& cell : cells) links += "a,b,\"" + cell + "\"\n";
    return {links};
  }

  Array<double> times_of(const Texts& cells, const std::string& order = "auto") {
    return read(with_times(cells), {{"time", "time"}, {"date-order", order}}).links.times.copy();
  }

  std::string time_refusal(const Texts& cells, const std::string& order = "auto") {
    return refusal(with_times(cells), {{"time", "time"}, {"date-order", order}});
  }

  GraphData extended(const GraphData& old, const std::string& links, const Options& options = {}) {
    notes_.clear();
    const GraphData graph =
        with_new_nodes(old, {.links = scratch_.write("new.csv", links)}, options, context_);
    EXPECT_EQ(graph_from_tensors(graph_to_tensors(graph)).links, graph.links);
    return graph;
  }
};
using Direction = Events;
using Times = Events;
using NewEvents = Events;
using TestLinkInput = Events;

TEST_F(Direction, RepeatsMergeWithinOneDirection) {
  const InputTexts texts = {"source,target,weight\nb,a,9\na,b,1\na,b,2\nc,b,5\nc,c,1\n"};
  const GraphData graph = read(texts, {{"directed", true}});
  EXPECT_TRUE(graph.directed());
  EXPECT_EQ(links_text(graph), "a-b:3 b-a:9 c-b:5");
  EXPECT_EQ(notes_, "Of 5 rows of links, merged 1 repeat.\n");
  EXPECT_EQ(links_text(read(texts, {{"directed", true}, {"repeats", "count"}})),
            "a-b:2 b-a:1 c-b:1");
  EXPECT_EQ(links_text(read(texts)), "a-b:6 b-c:5");
}

TEST_F(Direction, TwoSidesAreStoredSourceFirst) {
  const InputTexts texts = {"user,item\nzoe,tea\nann,tea\n"};
  EXPECT_EQ(links_text(read(texts, {{"bipartite", true}})), "ann-tea tea-zoe");
  const GraphData graph = read(texts, {{"bipartite", true}, {"directed", true}});
  EXPECT_TRUE(graph.directed() && graph.bipartite());
  EXPECT_EQ(links_text(graph), "ann-tea zoe-tea");
  EXPECT_EQ(links_text(extended(graph, "tea,bo\nzoe,soup\n")), "ann-tea zoe-tea bo-tea zoe-soup");
}

TEST_F(Direction, NewLinksFollowTheModelsColumns) {
  const GraphData graph =
      read({"cited,citing\na,b\nb,c\n"}, {{"directed", true}, {"columns", "citing,cited"}});
  EXPECT_EQ(links_text(extended(graph, "cited,citing\na,new\n")), "b-a new-a c-b");
  EXPECT_THROW(extended(read({}), "a,new\n", {{"directed", true}}), UsageError);
}

TEST_F(Events, EachStaysARowWhateverTheOrder) {
  const Options directed = {{"time", "t"}, {"directed", true}};
  const InputTexts texts = {"t,from,to\n9,b,a\n3,a,b\n3,a,b\n1,c,a\n2,c,c\n1,b,a\n"};
  EXPECT_EQ(events_text(read(texts, {{"time", "1"}})), "a-b@1 a-b@3 a-b@3 a-b@9 a-c@1");
  EXPECT_EQ(events_text(read(texts, directed)), "a-b@3 a-b@3 b-a@1 b-a@9 c-a@1");
  EXPECT_EQ(graph_print(read(texts, directed)),
            graph_print(read({"t,from,to\n1,b,a\n3,a,b\n2,c,c\n1,c,a\n9,b,a\n3,a,b\n"}, directed)));
}

TEST_F(Events, TheTimeIsNeverAWeightOrAnEnd) {
  EXPECT_EQ(events_text(read({"a b 2019\nb c 2020\n"}, {{"time", "3"}})), "a-b@2019 b-c@2020");
  EXPECT_EQ(events_text(read({"2019 a b\n2020 b c\n"}, {{"time", "1"}})), "a-b@2019 b-c@2020");
  EXPECT_EQ(events_text(read({"a b 2019 4\nb c 2020 0\n"}, {{"time", "3"}})), "a-b:4@2019");
  EXPECT_EQ(events_text(read({"source,target,value\na,b,7\n"}, {{"time", "value"}})), "a-b@7");
  EXPECT_THAT(refusal({"a,b,7\n"}, {{"time", "3"}, {"columns", "1,2,3"}}),
              HasSubstr("holds the times"));
  EXPECT_THAT(refusal({"a,7\n"}, {{"time", "2"}}), HasSubstr("beside the times"));
  EXPECT_THAT(refusal({}, {{"time", "when"}}), HasSubstr("no column 'when', which --time names"));
}

TEST_F(Events, ANoteNamesTheFlag) {
  EXPECT_FALSE(read({"source,target,sent_at\na,b,5\n"}).timed());
  EXPECT_THAT(notes_, HasSubstr("add --time sent_at"));
  for (const char* links : {"1 2 1082040961\n", "a,b,2024-03-05\nb,c,2024-03-06\n"}) {
    read({links});
    EXPECT_THAT(notes_, HasSubstr("add --time 3"));
  }
  read({"source,target,weight\n1082040961,1082040962,1082040963\n"});
  EXPECT_THAT(notes_, Not(HasSubstr("--time")));
}

TEST_F(Events, SurviveAModelFile) {
  const InputTexts texts = {"user,item,rating,time\nzoe,tea,4,1.5\nzoe,tea,2,7\nann,tea,1,3\n"};
  for (const bool bipartite : {false, true}) {
    const GraphData graph =
        read(texts, {{"time", "time"}, {"directed", true}, {"bipartite", bipartite}});
    const GraphData loaded = graph_from_tensors(graph_to_tensors(graph));
    EXPECT_EQ(events_text(loaded), "ann-tea:1@3 zoe-tea:4@1.5 zoe-tea:2@7");
    EXPECT_EQ(loaded.schema, graph.schema);
  }
}

TEST_F(Times, EverySpellingOfAnInstantIsOneNumber) {
  for (const char* cell : {"2024-03-05T14:30:00",
                           "2024-03-05T14:30:00.000Z",
                           "2024-03-05 14:30",
                           "2024-03-05T16:30:00+02:00",
                           "2024-03-05 09:00:00-0530",
                           "2024-03-06 00:30:00+10",
                           "2024-03-05 14:30:00 UTC",
                           "2024/03/05 14:30:00",
                           "20240305T143000Z",
                           "20240305143000",
                           "5 March 2024 14:30",
                           "Mar 5, 2024 2:30 PM",
                           "05-Mar-24 14:30",
                           "Tue, 05 Mar 2024 09:30:00 EST",
                           "Tue Mar  5 14:30:00 2024",
                           "1709649000",
                           "1709649000.0",
                           "1709649000000",
                           "1709649000000000",
                           "1709649000000000000",
                           "1.709649e9"}) {
    EXPECT_EQ(times_of({cell}), Array{kHalfPastTwo}) << cell;
  }
  for (const char* cell : {"2024-03-05T14:30:00.25Z", "1709649000.25", "1709649000250"}) {
    EXPECT_EQ(times_of({cell}), Array{kHalfPastTwo + 0.25}) << cell;
  }
  for (const char* cell : {"2024-03-05", "20240305", "March 5th, 2024", "5 Mar 2024 12:00 am"}) {
    EXPECT_EQ(times_of({cell}), Array{kMarchFifth}) << cell;
  }
  EXPECT_EQ(times_of({"1969-12-31", "1970-02"}), (Array<double>{-86'400, 31 * 86'400}));
}

TEST_F(Times, PlainNumbersStayAsTheyAre) {
  EXPECT_EQ(times_of({"2019", "-44", "0", "0.5"}), (Array<double>{-44, 0, 0.5, 2019}));
}

TEST_F(Times, TheColumnSettlesTheOrderOfDayAndMonth) {
  const Array<double> march = {kMarchFifth, kMarchFifth + 8 * 86'400};
  EXPECT_EQ(times_of({"05/03/2024", "13/03/2024"}), march);
  EXPECT_EQ(times_of({"3/5/24", "3/13/24"}), march);
  EXPECT_EQ(times_of({"13.03.2024", "05.03.2024"}), march);
  EXPECT_EQ(times_of({"2024-03-13", "03/05/2024"}, "month-first"), march);
  EXPECT_EQ(times_of({"05/03/2024 14:30"}, "day-first"), Array{kHalfPastTwo});
  EXPECT_EQ(times_of({"03/03/2024"}), Array{kMarchFifth - 2 * 86'400});

  EXPECT_THAT(time_refusal({"03/03/2024", "05/03/2024"}),
              HasSubstr("'05/03/2024' (line 3), could be day-first or month-first. Give "
                        "--date-order"));
  EXPECT_THAT(time_refusal({"13/03/2024", "03/13/2024"}),
              HasSubstr("line 3: '03/13/2024' can only be month-first, but '13/03/2024' (line 2)"));
  EXPECT_THAT(time_refusal({"13/03/2024"}, "month-first"),
              HasSubstr("--date-order is month-first"));
  EXPECT_THROW(read({}, {{"date-order", "day-first"}}), UsageError);
}

TEST_F(Times, AWrongOneIsAnErrorWithItsLine) {
  for (const char* cell : {"soon", "2023-02-29", "2024-13-01", "2024-03-05 25:00", "14:30",
                           "2024-03-05 14:30 Mars", "2024-03-05T14:30+25:00", "31/31/2024"}) {
    EXPECT_THAT(time_refusal({"2024-03-05", cell}),
                HasSubstr(fmt::format("line 3: '{}' in column 'time' is not a time", cell)));
  }
  for (const char* cell : {"", "NA", "NaT"}) {
    EXPECT_THAT(time_refusal({"5", cell}), HasSubstr("line 3: the time is missing"));
  }
  EXPECT_THAT(time_refusal({"5", "true"}), HasSubstr("line 3: 'true' in column"));
  EXPECT_THAT(time_refusal({"5", "2024-03-05"}), HasSubstr("both dates and numbers"));
  EXPECT_THAT(time_refusal({"2024-03-05", "5"}), HasSubstr("both dates and numbers"));
  EXPECT_THAT(time_refusal({"20240305", "20240230", "20240306"}),
              HasSubstr("line 3: '20240230' is no date"));
}

TEST_F(Times, AreShownAsTheyWereMeant) {
  const GraphData dated = read(with_times({"1709649000"}), {{"time", "time"}});
  EXPECT_EQ(time_text(dated, kMarchFifth), "2024-03-05");
  EXPECT_EQ(time_text(dated, kHalfPastTwo), "2024-03-05 14:30:00");
  EXPECT_EQ(span_text(dated, 27 * 86'400), "27 days");
  EXPECT_EQ(span_text(dated, 3600), "1 hour");
  const GraphData plain = read(with_times({"2019"}), {{"time", "time"}});
  EXPECT_EQ(time_text(plain, 2019), "2019");
  EXPECT_EQ(span_text(plain, 12), "12 units of time");
}

TEST_F(NewEvents, MayJoinOldNodesAndAreReadAsTheModelsWere) {
  const GraphData old = read({"on,payee,payer\n13/03/2024,b,a\n14/03/2024,c,b\n"},
                             {{"time", "on"}, {"directed", true}, {"columns", "payer,payee"}});
  for (const char* links : {"on,payee,payer\n01/04/2024,a,b\n", "payer,payee,on\nb,a,01/04/2024\n",
                            "source,target,time\nb,a,1711929600\n"}) {
    EXPECT_EQ(events_text(extended(old, links)), "a-b@2024-03-13 b-a@2024-04-01 b-c@2024-03-14");
  }
  EXPECT_THAT([&] { extended(old, "on,payee,payer\n7,a,b\n"); },
              testing::ThrowsMessage<InputError>(HasSubstr("but the model's are dates")));
  EXPECT_THROW(extended(read({}), "a,new,5\n", {{"time", "3"}}), UsageError);
}

TEST_F(NewEvents, ThoseThatTheModelHasAreNotAddedAgain) {
  const GraphData old = read({"a b 1\nb c 2\n"}, {{"time", "3"}});
  EXPECT_EQ(events_text(extended(old, "b a 1\nb c 2\nb c 2\nc new 3\n")),
            "a-b@1 b-c@2 b-c@2 c-new@3");
  EXPECT_THAT(notes_, HasSubstr("Of 4 events, the model has 2 already."));
}

TEST_F(NewEvents, WithoutTimesTheyAreTheLatest) {
  const GraphData old = read({"user,item,rating,year\nann,tea,4,2019\nbo,tea,2,2020\n"},
                             {{"time", "year"}, {"bipartite", true}});
  EXPECT_EQ(events_text(extended(old, "user,item,rating\ncy,tea,5\n")),
            "ann-tea:4@2019 bo-tea:2@2020 tea-cy:5@2020");
  EXPECT_THAT(notes_, HasSubstr("the model's latest, 2020"));
}

TEST_F(NewEvents, CountersKeepTheirMeaningAsTheyGrow) {
  const GraphData plain = read({"a b 200000000\n"}, {{"time", "3"}});
  EXPECT_EQ(events_text(extended(plain, "a b 400000000\n")), "a-b@200000000 a-b@400000000");
  const GraphData large = read({"a b 4000000000\n"}, {{"time", "3"}});
  EXPECT_EQ(extended(large, "a b 6000000000\n").links.times.copy(), (Array{4e9, 6e9}));
}

TEST_F(TestLinkInput, UnknownEndsAreCounted) {
  const GraphData graph = read({"5 a b\n6 b c\n"}, {{"time", "1"}, {"directed", true}});
  const TestLinks links =
      read_test_links(scratch_.write("test", "9 b a\n7 c new\n8 a c\n8 a c\n"), graph);
  EXPECT_EQ(links.pairs, (Array<Pair>{{1, 0}, {0, 2}, {0, 2}}));
  EXPECT_EQ(links.times, (Array<double>{9, 8, 8}));
  EXPECT_EQ(links.unknown, 1);

  const TestLinks untimed = read_test_links(scratch_.write("test", "c,a\n"), graph);
  EXPECT_EQ(untimed.pairs, (Array<Pair>{{2, 0}}));
  EXPECT_TRUE(untimed.times.empty());
  EXPECT_THAT([&] { read_test_links(scratch_.write("test", "source,target\nx,a\n"), graph); },
              testing::ThrowsMessage<InputError>(HasSubstr("no node 'x' (line 2)")));
}

}  // namespace
}  // namespace graphkeel
