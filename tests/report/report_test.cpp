#include "graphkeel/report.hpp"

#include <algorithm>
#include <cmath>

#include "core/settings.hpp"
#include "ingest/datasets/planted.hpp"
#include "model/answers/answer_cache.hpp"
#include "report/marks.hpp"
#include "report/model_page.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

using testing::HasSubstr;
using testing::Not;

Model small_model(const std::string& method = "keel", double label_share = 0.2) {
  const PlantedShape shape = {.nodes = 200, .links = 600, .label_share = label_share};
  Options narrow = {{"method", method}, {"dim", 8},     {"epochs", 3},
                    {"width", 16},      {"hidden", 16}, {"walk-length", 8}};
  return fit(GraphAccess::wrap(planted_graph(shape).graph),
             take_options(narrow, fit_options(method)));
}

TEST(Report, IsTheSameAtAnyThreadCountForEveryMethod) {
  for (const std::string& method : methods()) {
    const Model model = small_model(method);
    EXPECT_TRUE(report_html(model, {{"threads", 1}}) == report_html(model, {{"threads", 3}}))
        << method;
  }
}

TEST(Report, DoesWithoutAnAudit) {
  const Model model = small_model();
  EXPECT_THAT(report_html(model), HasSubstr(R"("suspect_links":)"));
  const NodeMap map =
      map_nodes(ModelAccess::data(model)->predictor->embeddings(), 10, 0, Context(1));
  const MapAnswers without_trust = {std::vector<Ranking>(10),
                                    std::vector<std::vector<PredictedLink>>(10)};
  const std::string page = model_page(model, map, without_trust, {}, kNone, "");
  EXPECT_THAT(page, HasSubstr(R"("audited":false)"));
  EXPECT_THAT(page, Not(HasSubstr(R"("suspect_links":)")));
}

TEST(Report, ShortensItsListsToStaySmall) {
  const auto details_with_ids_of = [](std::size_t bytes) {
    GraphData graph = planted_graph({.nodes = 400, .links = 4000}).graph;
    graph.nodes = Names();
    for (int node = 0; node < 400; ++node)
      graph.nodes.add(std::to_string(node) + std::string(bytes, 'x'));
    ModelData model;
    model.graph = view_of(std::move(graph));
    model.cache = std::make_shared<const AnswerCache>();
    const std::vector<Ranking> none(20);
    const NodeDetails details(model, {.nodes = all_ids(20), .nearest = none},
                              {none, std::vector<std::vector<PredictedLink>>(20)});
    return details.nodes.list().size();
  };
  EXPECT_GT(details_with_ids_of(1), 200);
  EXPECT_THAT(details_with_ids_of(100'000), testing::AllOf(testing::Gt(40), testing::Lt(120)));
}

TEST(Report, TheFigureTakesTheColouringThatIsAskedFor) {
  EXPECT_THAT(map_svg(small_model()), HasSubstr(">predicted label<"));
  EXPECT_THAT(map_svg(small_model("keel", 0.8)), HasSubstr(">label<"));
  EXPECT_THAT(map_svg(small_model(), {{"colour", "cluster"}}), HasSubstr(">cluster<"));
  const auto by_label = [] { map_svg(small_model("keel", 0), {{"colour", "label"}}); };
  EXPECT_THAT(by_label, fails_with<UsageError>("--labels"));
}

TEST(Report, StopsWhenCancelled) {
  const Monitor cancelling = {.cancelled = [] { return true; }};
  EXPECT_THROW(report_html(small_model(), {}, cancelling), Cancelled);
}

using Triple = std::array<double, 3>;
using Mixing = std::array<Triple, 3>;

Triple mixed_by(const Mixing& mixing, Triple in) {
  Triple out = {};
  for (int i = 0; i < 3; ++i) {
    out[i] =
        std::clamp(mixing[i][0] * in[0] + mixing[i][1] * in[1] + mixing[i][2] * in[2], 0.0, 1.0);
  }
  return out;
}

/// CIELAB of "#rrggbb", as seen through a mixing of linear red, green and blue.
Triple seen_as(std::string_view colour, const Mixing& vision) {
  Triple linear = {};
  for (int i = 0; i < 3; ++i) {
    const double coded = std::stoi(std::string(colour.substr(1 + 2 * i, 2)), nullptr, 16) / 255.0;
    linear[i] = coded <= 0.04045 ? coded / 12.92 : std::pow((coded + 0.055) / 1.055, 2.4);
  }
  const Mixing to_xyz = {{{.4339, .3762, .1899}, {.2126, .7152, .0722}, {.0177, .1095, .8728}}};
  const auto [x, y, z] = mixed_by(to_xyz, mixed_by(vision, linear));
  return {116 * std::cbrt(y) - 16, 500 * (std::cbrt(x) - std::cbrt(y)),
          200 * (std::cbrt(y) - std::cbrt(z))};
}

TEST(Report, ColoursStayApartForColourBlindReaders) {
  // Normal vision, then Machado, Oliveira and Fernandes's protanopia, deuteranopia and tritanopia.
  const std::vector<Mixing> visions = {
      {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
      {{{.152, 1.053, -.205}, {.115, .786, .099}, {-.004, -.048, 1.052}}},
      {{{.367, .861, -.228}, {.280, .673, .047}, {-.012, .043, .969}}},
      {{{1.256, -.077, -.179}, {-.078, .931, .148}, {.005, .691, .304}}}};
  Array<std::string_view> colours(kMarkColours.begin(), kMarkColours.end());
  colours.push_back(kUngroupedMark.colour);
  for (const Mixing& vision : visions) {
    for (std::size_t i = 0; i < colours.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const Triple a = seen_as(colours[i], vision);
        const Triple b = seen_as(colours[j], vision);
        EXPECT_GT(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), 20)
            << colours[i] << colours[j];
      }
    }
  }
}

}  // namespace
}  // namespace graphkeel
