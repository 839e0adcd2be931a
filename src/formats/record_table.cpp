#include "formats/record_table.hpp"

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/column_names.hpp"

namespace graphkeel {
namespace {

/// Gephi saves its layout as data. Alone, `x` and `y` or `size` may well be measurements.
void mark_drawing(RowSource& nodes) {
  const auto has = [&](const char* key) { return is_among(key, nodes.header); };
  const bool coloured = (has("r") && has("g") && has("b")) || has("color");
  const bool placed = has("x") && has("y");
  if (!(placed && has("r") && coloured) && !(placed && has("size") && (coloured || has("label"))))
    return;
  static const Line kDrawn = split_list("x, y, z, r, g, b, color, size, label");
  for (Index j = 1; j < nodes.width; ++j) {
    if (is_among(nodes.header[j], kDrawn)) nodes.declared[j] = Declared::drawing;
  }
}

}  // namespace

RecordTable::RecordTable(std::string name, Line leading)
    : name_(std::move(name)),
      header_(std::move(leading)),
      leading_(std::ssize(header_)),
      defaults_(leading_),
      all_text_(leading_) {}

Index RecordTable::column(std::string_view key) {
  const Index place = leading_ + keys_.add(key);
  if (place < std::ssize(header_)) return place;
  if (place == kMaxColumns)
    fail("{} has more keys than the limit of {}.", name_, with_commas(kMaxColumns));
  header_.emplace_back(key);
  defaults_.emplace_back();
  all_text_.emplace_back();
  return place;
}

void RecordTable::set(Index column, std::string_view value, bool is_text) {
  if (value.find('\0') != std::string_view::npos)
    fail("{} has a NUL character in {}.", name_, excerpt(value));
  text_ += value;
  entries_.push_back({column, text_.size()});
  all_text_[column] = all_text_[column].value_or(true) && is_text;
}

void RecordTable::scan(const RowVisitor& visit) const {
  std::vector<Cell> cells(header_.size(), {.quoted = true});
  for (Index row = 0; row < rows(); ++row) {
    for (std::size_t j = 0; j < cells.size(); ++j) cells[j].text = defaults_[j];
    const Index end = row + 1 < rows() ? starts_[row + 1] : std::ssize(entries_);
    for (Index at = starts_[row]; at < end; ++at) {
      const std::size_t begin = at == 0 ? 0 : entries_[at - 1].end;
      cells[entries_[at].column].text =
          std::string_view(text_).substr(begin, entries_[at].end - begin);
    }
    visit({cells, row + 1});
  }
}

RowSource RecordTable::table(const std::string& unit) && {
  RowSource table{name_, unit, header_, std::ssize(header_), rows()};
  if (table.width * rows() > max_cells(std::ssize(entries_))) {
    fail(
        "{} has {} different keys, and few in each {}. Write rows of node,attribute,value instead.",
        name_, with_commas(table.width), unit);
  }
  for (const std::optional<bool> text : all_text_)
    table.declared.push_back(text == true ? Declared::text : Declared::nothing);
  table.scan = [records = std::make_shared<const RecordTable>(std::move(*this))](
                   const auto& visit) { records->scan(visit); };
  take_sample(table);
  return table;
}

void GraphRecords::add_node(std::string_view id) {
  nodes.add_row();
  nodes.set(0, id);
}

void GraphRecords::add_edge(std::string_view source, std::string_view target) {
  edges.add_row();
  edges.set(0, source);
  edges.set(1, target);
}

Input GraphRecords::input(const std::string& format, LinkKind kind) && {
  for (Index j = 2; j < std::ssize(edges.header()); ++j) {
    if (means(edges.header()[j], Meaning::weight) && !edges.has_default(j))
      edges.set_default(j, "1");
  }
  Input input{std::move(edges).table("edge")};
  input.table.record(format);
  for (const std::string& remark : remarks) input.table.remark(remark);
  if (had_drawing) input.table.remark("left out the drawing's positions, colours and sizes");
  if (kind.directed && directed == false)
    input.table.warn("its edges are declared undirected, but --directed reads each as one way");
  if (!kind.directed && directed == true)
    input.table.remark("its edges are declared directed. To read them so, add --directed");

  RowSource all = std::move(nodes).table("node");
  if (all.sample.empty()) return input;
  input.nodes = derived_table(all, {"node"}, [scan = all.scan](const RowVisitor& visit) {
    scan([&](const Row& row) { visit({row.cells.first(1), row.line}); });
  });
  all.row_per_node = true;
  mark_drawing(all);
  if (all.width > 1) input.attributes = std::move(all);
  return input;
}

}  // namespace graphkeel
