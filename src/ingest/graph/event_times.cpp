#include "ingest/graph/event_times.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {
namespace {

TimeFormat format_of(const GraphData& graph) { return reading_from_json(graph.reading).time; }

/// With two significant figures below 10.
std::string amount_of(double amount, std::string_view unit) {
  const std::string figures = amount >= 10 && amount < 1e15 ? with_commas(std::llround(amount))
                                                            : fmt::format("{:.2g}", amount);
  return fmt::format("{} {}{}", figures, unit, figures == "1" ? "" : "s");
}

}  // namespace

std::optional<KnownTimes> known_times(const GraphData& graph) {
  if (!graph.timed()) return {};
  const auto [first, last] = std::ranges::minmax(graph.links.times);
  return KnownTimes{format_of(graph), first, last};
}

std::optional<KnownTimes> known_times(const GraphView& graph) {
  if (!graph.timed()) return {};
  const auto [first, last] = graph.time_range();
  return KnownTimes{format_of(graph), first, last};
}

std::vector<std::string> time_texts(const GraphData& graph, std::span<const double> times) {
  const TimeFormat format = format_of(graph);
  std::vector<std::string> texts;
  for (const double time : times) texts.push_back(std::isnan(time) ? "" : time_text(format, time));
  return texts;
}

std::string time_text(const GraphData& graph, double time) {
  return time_texts(graph, std::span(&time, 1))[0];
}

std::string span_text(const GraphData& graph, double span) {
  if (!format_of(graph).calendar) return amount_of(span, "unit") + " of time";
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"year", 365.25 * 86'400}, {"day", 86'400}, {"hour", 3600}, {"minute", 60}};
  for (const auto& [unit, seconds] : kUnits) {
    if (span >= seconds) return amount_of(span / seconds, unit);
  }
  return amount_of(span, "second");
}

}  // namespace graphkeel
