#include "ingest/graph/link_horizon.hpp"

#include "ingest/dated/time_spans.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

std::string take_link_horizon(Options& options, bool has_labels) {
  const ReadOptions asked(options);
  const auto& [type, rule, horizon, active, link_column] = asked.request;
  if (has_labels || !(type + rule + active + link_column + asked.label_column).empty()) return "";
  options.erase("horizon");
  return horizon;
}

void set_link_horizon(const std::string& span, GraphData& graph) {
  if (span.empty()) return;
  if (!graph.timed()) {
    fail<UsageError>(
        "--horizon needs events with times. Name their column with --time, or with `time` in a "
        "schema.");
  }
  ReadReport reading = reading_from_json(graph.reading);
  graph.horizon = parse_span(span, reading.time.calendar, "horizon");
  reading.options["horizon"] = span;
  graph.reading = reading_to_json(reading);
}

}  // namespace graphkeel
