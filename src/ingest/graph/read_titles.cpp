#include "ingest/graph/read_titles.hpp"

#include "core/permutation.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {

void TitleRows::read(RowSource table, const std::string& column, ReadContext& reader) {
  const std::optional<Index> names = column.empty() ? std::nullopt : column_called(table, column);
  if (!names) return;
  has_column_ = true;
  Array<Index> others;
  const Index ids = reader.find_node_column(table, others);
  std::string buffer;
  reader.each_row(table, [&](const Row& row) {
    const Id node = reader.add_node(table, row, ids);
    of_node_.resize(std::max<std::size_t>(of_node_.size(), node + 1), kNone);
    if (of_node_[node] == kNone && !is_missing_text(row[*names]))
      of_node_[node] = texts_.add(row[*names].spelled(buffer));
  });
}

NodeTitles TitleRows::placed(std::span<const Id> place) const {
  if (of_node_.empty()) return {};
  return NodeTitles{texts_, of_node_}.rows_at(inverse_of(place));
}

}  // namespace graphkeel
