// With times, nothing may learn from what comes later.
#include "evaluate/eval_split.hpp"
#include "model/fitting.hpp"
#include "support/events.hpp"

namespace graphkeel {
namespace {

/// The first `kept` of 3,000 events stay, and the others become different ones, some of new nodes.
Array<Event> with_another_future(Index kept, std::uint64_t seed, Id later_nodes) {
  Array<Event> events = planted_events(100, 3000);
  const Array<Event> others = planted_events(later_nodes, 3000, seed);
  std::copy(others.begin() + kept, others.end(), events.begin() + kept);
  return events;
}

TEST(TheFuture, ChangesNothingInAModelTrainedBeforeIt) {
  const Scratch scratch;
  const auto model_bytes = [&](const Array<Event>& events) {
    const EvalSplit split =
        link_split(*GraphAccess::data(event_graph(events)), {.test_share = 0.2});
    EXPECT_EQ(split.training->link_count(), 2400);
    const ModelData model =
        fit_model(split.training, fit_settings(quick()), {.reserve = split.reserve}, Context(2));
    std::string bytes;
    for (const auto& [name, tensor] : model.tensors.all())
      bytes += name + std::string(static_cast<const char*>(tensor.data.get()), tensor.bytes());
    EXPECT_TRUE(model.tensors.has("reranker/mix"));
    return bytes;
  };
  const std::string usual = model_bytes(planted_events(100, 3000));
  EXPECT_TRUE(model_bytes(with_another_future(2400, 1, 140)) == usual);
  EXPECT_FALSE(model_bytes(with_another_future(2399, 1, 100)) == usual);
}

TEST(TheFuture, IsWhatValidatesAndTheFinalModelHasSeenIt) {
  const GraphPtr graph = GraphAccess::data(event_graph(planted_events(100, 3000)));
  const HoldOut split = plan_hold_out(graph, draw_validation_set(*graph, {}, 0), {}, true);
  for (Id row = 0; row < 3000; ++row)
    ASSERT_EQ(split.first.graph->shows(row), graph->links.time(row) < 2550);
  EXPECT_EQ(split.last.graph->link_count(), 3000);
  EXPECT_EQ(split.shipped->link_count(), 3000);
}

TEST(TheFuture, SharesNoTimeWithThePast) {
  Array<Event> events = planted_events(100, 3000);
  for (Event& event : events) event.time = 2000 + std::floor(event.time / 400);  // years
  const EvalSplit split = link_split(*GraphAccess::data(event_graph(events)), {});
  EXPECT_EQ(split.training->link_count() % 400, 0);
  EXPECT_LT(split.training->link_count(), 3000);
}

}  // namespace
}  // namespace graphkeel
