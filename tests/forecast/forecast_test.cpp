#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/random.hpp"
#include "graphkeel/graphkeel.hpp"
#include "graphkeel/report.hpp"
#include "ingest/dated/time_spans.hpp"

namespace graphkeel {
namespace {

/// Buyers below 20 order on most of 60 days, and the others on few. A rating is the buyer's class
/// plus the item's.
Table orders_until(int end) {
  Random random(0, "orders");
  std::vector<std::string> buyers;
  std::vector<std::string> items;
  std::vector<double> days;
  std::vector<double> ratings;
  for (int day = 0; day < end; ++day) {
    for (int buyer = 0; buyer < 40; ++buyer) {
      const Index item = random.below(12);
      if (random.uniform() > (buyer < 20 ? 0.6 : 0.03)) continue;
      buyers.push_back("b" + std::to_string(buyer));
      items.push_back("i" + std::to_string(item));
      days.push_back(day);
      ratings.push_back(static_cast<double>(buyer % 3 + item % 2));
    }
  }
  return {{{"buyer", buyers}, {"item", items}, {"day", days}, {"stars", ratings}}};
}

TEST(Forecast, TellsWhoWillBeSilentWhateverComesLater) {
  const Options reading = {
      {"bipartite", true}, {"time", "day"}, {"predict", "no event"}, {"horizon", 5}};
  const Model model = fit(Graph({orders_until(60)}, reading));
  const Table answers = model.predict_labels({.top = 10, .label = "1", .explain = true});
  for (const std::string& buyer : answers.text("node")) EXPECT_GE(std::stoi(buyer.substr(1)), 20);
  EXPECT_THAT(answers.numbers("time"), testing::Each(60));

  const LabelQuery earlier = {.label = "1", .at = "45"};
  EXPECT_EQ(model.with_graph({orders_until(45)}).predict_labels(earlier).numbers("probability"),
            model.predict_labels(earlier).numbers("probability"));
  EXPECT_THAT(report_html(model), testing::HasSubstr("Does the forecast work?"));
  EXPECT_THROW(model.embeddings(), UsageError);
}

TEST(Forecast, PredictsALabelOfLinksWithAndWithoutTimes) {
  for (const char* time : {"day", ""}) {
    const Graph graph({orders_until(60)}, {{"columns", "buyer,item"},
                                           {"bipartite", true},
                                           {"time", time},
                                           {"link-label", "stars"},
                                           {"label-kind", "number"}});
    const Table pairs = {{{"buyer", std::vector<std::string>{"b0", "b2"}},
                          {"item", std::vector<std::string>{"i0", "i1"}}}};
    EXPECT_THAT(fit(graph).predict_labels({.pairs = pairs}).numbers("value"),
                testing::ElementsAre(testing::DoubleNear(0, 0.3), testing::DoubleNear(3, 0.3)));
    EXPECT_GT(evaluate(graph, {{"seeds", 1}}).scores[1].mean, 0.9);  // R²
  }
}

TEST(Forecast, SpansAreReadAsPeopleTypeThem) {
  for (const char* text : {"2d", "2D", "2 days", "48h", "2880min", " 172800 s"})
    EXPECT_EQ(parse_span(text, true, "horizon"), 2 * 86'400) << text;
  EXPECT_EQ(parse_span("0.5w", true, "horizon"), 3.5 * 86'400);
  EXPECT_EQ(parse_span("2.5", false, "horizon"), 2.5);
  for (const char* text : {"60", "2m", "-1d", "0d", "d", "soon"})
    EXPECT_THROW(parse_span(text, true, "horizon"), UsageError) << text;
  EXPECT_THROW(parse_span("2d", false, "horizon"), UsageError);
  EXPECT_EQ(exact_span_text(8100, true), "135 minutes");
}

}  // namespace
}  // namespace graphkeel
