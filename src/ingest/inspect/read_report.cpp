#include "ingest/inspect/read_report.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"

namespace graphkeel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(InputRecord, role, name, rows, decisions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LinkCounts, rows, repeats, self_loops, kept_loops,
                                                zero_weights, dropped_negative)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LinkLayout, header, width, source, target, weight,
                                                time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TimeFormat, calendar, unit, date_order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ReadReport, inputs, links, layout, time, options,
                                                cells, shared_texts, ends, labels_flag, tokenizer,
                                                unmatched_ids, warnings)

std::string reading_to_json(const ReadReport& reading) {
  // File names need not be UTF-8.
  return nlohmann::json(reading).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

ReadReport reading_from_json(const std::string& text) {
  // Copies of JSON values recurse, so nothing deeper than what is written is kept.
  const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth < 8; };
  try {
    return nlohmann::json::parse(text, is_shallow).get<ReadReport>();
  } catch (const nlohmann::json::exception&) {
    fail("The model's record of its inputs is damaged.");
  }
}

}  // namespace graphkeel
