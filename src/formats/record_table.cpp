#include "formats/record_table.hpp"

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/table_views.hpp"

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

/// igraph numbers its nodes 0, 1, ... or n0, n1, ..., and keeps their ids under `name`.
void name_nodes(RowSource& nodes, RowSource& edges) {
  const Index column = std::ranges::find(nodes.header, "name") - nodes.header.begin();
  if (column == nodes.width) return;
  Names places;
  Names names;
  bool are_places = true;
  nodes.scan([&](const Row& row) {
    const std::string_view id = row[0].text;
    are_places &= id.substr(id.starts_with('n') ? 1 : 0) == std::to_string(places.size());
    places.add(id);
    if (!row[column].empty()) names.add(row[column].text);
  });
  if (!are_places || names.size() != places.size()) return;
  const auto named = [places, names](const Cell& cell, std::string&) {
    const Id node = places.find(cell.text);
    return node == kNone ? cell : Cell{names[node], kMissing, true};
  };
  change_cells(nodes, 0, named);
  for (const Index end : {0, 1}) change_cells(edges, end, named);
  nodes.declared[column] = Declared::spread;
  edges.remark("the nodes are numbered in turn, so their ids are taken from 'name'");
}

}  // namespace

RecordTable::RecordTable(ExpansionLimit file, Line leading)
    : file_(std::move(file)),
      header_(std::move(leading)),
      leading_(std::ssize(header_)),
      defaults_(leading_),
      all_text_(leading_) {}

Index RecordTable::column(std::string_view key) {
  const Index place = leading_ + keys_.add(key);
  if (place < std::ssize(header_)) return place;
  if (place == kMaxColumns)
    fail("{} has more keys than the limit of {}.", file_.name(), with_commas(kMaxColumns));
  file_.add(std::ssize(key));
  header_.emplace_back(key);
  defaults_.emplace_back();
  all_text_.emplace_back();
  return place;
}

void RecordTable::refuse_long_key(std::string_view key) const {
  fail("{} has a key that is longer than the limit of {} bytes: {}.", file_.name(),
       with_commas(kMaxNameBytes), excerpt(key));
}

void RecordTable::set(Index column, std::string_view value, bool is_text) {
  if (value.find('\0') != std::string_view::npos)
    fail("{} has a NUL character in {}.", file_.name(), excerpt(value));
  file_.add(std::ssize(value));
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
  RowSource table{file_.name(), unit, header_, std::ssize(header_), rows()};
  if (table.width * rows() > max_cells(std::ssize(entries_))) {
    fail(
        "{} has {} different keys, and few in each {}. Write rows of node,attribute,value instead.",
        file_.name(), with_commas(table.width), unit);
  }
  for (const std::string& value : defaults_) file_.add(std::ssize(value) * rows());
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
  if (may_name_nodes) name_nodes(all, input.table);
  input.nodes = derived_table(all, {"node"}, [scan = all.scan](const RowVisitor& visit) {
    scan([&](const Row& row) { visit({row.cells.first(1), row.line}); });
  });
  all.row_per_node = true;
  mark_drawing(all);
  if (all.width > 1 + std::ranges::count(all.declared, Declared::spread))
    input.attributes = std::move(all);
  return input;
}

}  // namespace graphkeel
