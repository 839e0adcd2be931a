#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// `asked` with every fourth link judged false.
Table filled_in(Table asked) {
  auto& verdicts = std::get<Texts>(asked.columns.back().values);
  for (std::size_t k = 0; k < verdicts.size(); ++k) verdicts[k] = k % 4 == 0 ? "false" : "true";
  return asked;
}

TEST(Review, GoesFromQuestionsToAListAndAFit) {
  const Scratch scratch;
  const Graph graph = GraphAccess::wrap(small_planted(100).graph);
  const Model model = fit(graph, quick({{"epochs", 2}}));
  const Table verdicts = filled_in(model.audit({.ask = 40}));
  EXPECT_EQ(model.audit({.reviewed = verdicts}).rows(), graph.link_count() - 40);
  EXPECT_EQ(model.audit({.reviewed = verdicts, .ask = 7}).rows(), 7);

  write_table(verdicts, scratch / "verdicts.csv");
  fit(graph, quick({{"epochs", 2}, {"reviewed", (scratch / "verdicts.csv").string()}}))
      .save(scratch / "again");
  const Table audit = load(scratch / "again").audit();
  EXPECT_EQ(audit.rows(), graph.link_count() - 10);
  EXPECT_EQ(std::ranges::count(audit.numbers("trust"), 1.0), 30);
}

}  // namespace
}  // namespace graphkeel
