#include "ingest/graph/links/weight_reader.hpp"

#include <cmath>

namespace graphkeel {
namespace {

std::optional<double> weight_in_dictionary(std::string_view text) {
  constexpr std::string_view kKey = "'weight':";
  const std::size_t key = text.find(kKey);
  if (key == std::string_view::npos) return 1;
  text.remove_prefix(key + kKey.size());
  text = text.substr(0, text.find_first_of(",})"));
  return plain_number(text.substr(text.find_last_of(" (") + 1));  // also np.float64(2.5)
}

}  // namespace

WeightReader::WeightReader(RowSource& table, const LinkColumns& columns, const ReadOptions& options)
    : table_(table),
      columns_(columns),
      column_(columns.weight.value_or(0)),
      in_schema_(options.in_schema),
      numbers_(table, {column_}, options.decimal),
      dictionaries_(holds_dictionaries(table, column_)),
      weighted_(!dictionaries_) {}

float WeightReader::read(const Row& row) {
  const Cell& cell = row[column_];
  std::optional<double> weight =
      dictionaries_ ? weight_in_dictionary(cell.text) : numbers_.read(row, column_);
  if (!weight) weight = flag_value(cell.text);
  if (!weight || std::isnan(*weight)) {
    table_.fail_at(row, "the weight {}. Correct it, or read the links without weights: {}.",
                   cell.empty() ? "is missing" : excerpt(cell) + " is not a finite number",
                   in_schema_
                       ? "drop `weight` from the schema"
                       : fmt::format("--columns {},{}", columns_.source + 1, columns_.target + 1));
  }
  if (*weight != 0 && !std::isnormal(static_cast<float>(*weight))) {
    table_.fail_at(row, "the weight {} is beyond the range of a 32-bit float. Rescale the column.",
                   excerpt(cell));
  }
  weighted_ = weighted_ || cell.text.find("'weight'") != std::string_view::npos;
  return static_cast<float>(*weight);
}

}  // namespace graphkeel
