#include "ingest/graph/read_labels.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/list_cells.hpp"
#include "formats/table/numbers.hpp"
#include "graph/hiding.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {
namespace {

/// Leaves the columns that have a name or a value.
void keep_filled(const RowSource& sheet, std::vector<Index>& columns) {
  const std::vector<Index> filled = sheet.filled_columns();
  if (columns.size() == 1) return;
  std::erase_if(columns, [&](Index column) { return !std::ranges::binary_search(filled, column); });
}

std::optional<bool> flag_in(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || plain_number(word) == 1) return true;
  if (word == "false" || plain_number(word) == 0 || is_missing_mark(text)) return false;
  return {};
}

/// One column of labels, or several with a flag for each label.
std::vector<Index> find_label_columns(const RowSource& sheet, std::vector<Index> others,
                                      const std::string& named) {
  keep_filled(sheet, others);
  if (!named.empty()) return {require_column(sheet, named, "label-column")};
  if (const auto column = column_meaning(sheet, others, Meaning::label)) return {*column};
  if (others.empty()) fail("{} needs two columns: a node and its label.", sheet.name);
  const auto holds_flags = [&](Index column) {
    return std::ranges::all_of(sheet.sample,
                               [&](const Line& line) { return flag_in(line[column]).has_value(); });
  };
  if (others.size() > 1 && !std::ranges::all_of(others, holds_flags)) {
    fail(
        "{} has {} columns beside the ids, and none is called 'label'. Choose one with "
        "--label-column, or give several labels of a node a row each.",
        sheet.name, others.size());
  }
  return others;
}

LabelRows read_quantity_rows(RowSource& sheet, ReadContext& reader, Index node_column,
                             std::vector<Index> others) {
  keep_filled(sheet, others);
  const std::vector<Index> columns =
      reader.options.label_column.empty() && others.size() > 1 &&
              !column_meaning(sheet, others, Meaning::label)
          ? others
          : find_label_columns(sheet, others, reader.options.label_column);
  if (columns.size() > 1) {
    fail("{} has {} columns beside the ids. Choose the one to predict with --label-column.",
         sheet.name, columns.size());
  }
  const Index column = columns[0];
  sheet.record("numbers to predict: column " + sheet.column_name(column));
  LabelRows rows;
  if (!sheet.header.empty()) rows.column = sheet.header[column];
  NumberReader numbers(sheet, columns, reader.options.decimal);
  const Index count = reader.each_row(sheet, [&](const Row& row) {
    const Id node = rows.nodes.emplace_back(reader.add_node(sheet, row, node_column));
    const std::optional<double> number = numbers.read(row, column);
    if (!number) {
      sheet.fail_at(
          row, "{} is not a number, which --label-kind number needs. Correct it or leave it empty.",
          excerpt(row[column]));
    }
    if (std::isnan(*number)) return;
    if (std::ssize(sheet.first_rows) < kShownRows)
      sheet.first_rows.push_back(
          fmt::format("{} is {}", excerpt(reader.nodes.names()[node]), *number));
    rows.quantity.resize(reader.nodes.size(), NAN);
    const float earlier = std::exchange(rows.quantity[node], static_cast<float>(*number));
    if (!std::isnan(earlier) && earlier != rows.quantity[node]) {
      sheet.fail_at(row, "{} has the value {} already. Keep one of its rows.",
                    excerpt(row[node_column]), earlier);
    }
  });
  if (rows.quantity.empty()) fail("{} gives no node a number.", sheet.name);
  reader.close(sheet, "labels", count);
  return rows;
}

}  // namespace

LabelRows read_label_rows(RowSource& sheet, ReadContext& reader) {
  std::vector<Index> others;
  const Index node_column = reader.find_node_column(sheet, others);
  if (reader.options.number_labels) return read_quantity_rows(sheet, reader, node_column, others);
  const std::vector<Index> columns = find_label_columns(sheet, others, reader.options.label_column);
  const bool flags = columns.size() > 1;
  sheet.record(flags ? counted(std::ssize(columns), "column") + " of flags, one for each label"
                     : "labels: column " + sheet.column_name(columns[0]));

  const bool lists = !flags && std::ranges::all_of(sheet.sample, [&](const Line& line) {
    return is_missing_mark(line[columns[0]]) ||
           (line[columns[0]].starts_with('[') && is_bracketed(line[columns[0]]));
  }) && std::ranges::any_of(sheet.sample, [&](const Line& line) {
    return list_items(line[columns[0]]).size() > 1;
  });

  LabelRows rows;
  if (!flags && !sheet.header.empty()) rows.column = sheet.header[columns[0]];
  std::string buffer;
  std::string missing_mark;
  const Index count = reader.each_row(sheet, [&](const Row& row) {
    const Id node = rows.nodes.emplace_back(reader.add_node(sheet, row, node_column));
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const Cell& cell = row[columns[j]];
      if (is_missing_text(cell)) {
        if (!cell.empty()) missing_mark = excerpt(cell);
        continue;
      }
      std::string_view label = cell.spelled(buffer);
      if (flags) {
        const std::optional<bool> set = flag_in(label);
        if (!set) sheet.fail_at(row, "{} is not 0 or 1, as the rows above have.", excerpt(cell));
        if (!*set) continue;
        const bool named = !sheet.header.empty() && !sheet.header[columns[j]].empty();
        label = buffer = named ? sheet.header[columns[j]] : std::to_string(j);
      }
      if (!lists) {
        rows.cells.push_back({node, rows.names.add(label)});
        continue;
      }
      for (const std::string& item : list_items(label))
        rows.cells.push_back({node, rows.names.add(item)});
    }
  });
  if (!missing_mark.empty()) {
    sheet.remark(missing_mark + " is read as no label; in double quotes it would be one");
  }
  if (rows.cells.empty()) sheet.warn("no node has a label");
  if (const std::string twins = near_twins(rows.names.names()); !twins.empty()) {
    sheet.warn("the labels " + twins);
  }
  if (rows.names.size() > 10 && 2 * Index{rows.names.size()} > std::ssize(rows.cells)) {
    sheet.warn(fmt::format(
        "{} have {}, which look like names or measurements. --label-column chooses another column, "
        "and --label-kind number predicts a quantity",
        counted(count, "row"), counted(rows.names.size(), "different label")));
  }
  for (const auto [node, label] :
       std::span(rows.cells).first(std::min<std::size_t>(kShownRows, rows.cells.size())))
    sheet.first_rows.push_back(excerpt(reader.nodes.names()[node]) + " is " +
                               excerpt(rows.names.names()[label]));
  reader.close(sheet, "labels", count);
  return rows;
}

Labels build_labels(LabelRows rows, std::span<const Id> place) {
  IdPool::Sorted sorted = rows.names.sorted();
  for (Pair& cell : rows.cells) cell = {place[cell.first], sorted.place[cell.second]};
  std::ranges::sort(rows.cells);
  rows.cells.erase(std::unique(rows.cells.begin(), rows.cells.end()), rows.cells.end());
  Labels labels;
  labels.of_node = Csr::from_cells(std::ssize(place), sorted.names.size(), rows.cells);
  labels.names = std::move(sorted.names);
  labels.multi = std::ranges::adjacent_find(rows.cells, {}, &Pair::first) != rows.cells.end();
  return labels;
}

void check_label_variety(const GraphData& graph, ReadReport& reading) {
  const std::vector<Id> nodes =
      graph.split.empty() ? labelled_nodes(graph) : labelled_nodes(graph, SplitPart::train);
  if (nodes.empty()) return;
  const Csr& labels = graph.labels.of_node;
  const auto as_the_first = [&](Id node) {
    return graph.has_quantity()
               ? graph.quantity[node] == graph.quantity[nodes[0]]
               : labels.count(node) == 1 && labels.row(node)[0] == labels.row(nodes[0])[0];
  };
  if (!std::ranges::all_of(nodes, as_the_first)) return;
  const std::string label = graph.has_quantity()
                                ? fmt::format("{}", graph.quantity[nodes[0]])
                                : excerpt(graph.labels.names[labels.row(nodes[0])[0]]);
  reading.warnings.push_back(fmt::format(
      "Every labelled node{} has the one label {}, so every answer will be that.{}",
      graph.split.empty() ? "" : " in train", label,
      graph.has_quantity()
          ? ""
          : " Label some nodes of another class too: a node without a label counts as unknown."));
}

SplitRows read_split_rows(RowSource& sheet, ReadContext& reader) {
  static const std::map<std::string, SplitPart> parts = {
      {"train", SplitPart::train}, {"training", SplitPart::train}, {"val", SplitPart::val},
      {"valid", SplitPart::val},   {"validation", SplitPart::val}, {"dev", SplitPart::val},
      {"test", SplitPart::test},   {"testing", SplitPart::test},   {"none", SplitPart::none}};
  std::vector<Index> others;
  const Index node_column = reader.find_node_column(sheet, others);
  keep_filled(sheet, others);
  if (others.empty()) fail("{} needs two columns: a node and train, val or test.", sheet.name);
  const Index column =
      column_called(sheet, reader.options.split_column)
          .value_or(column_meaning(sheet, others, Meaning::split).value_or(others[0]));

  SplitRows rows;
  const Index count = reader.each_row(sheet, [&](const Row& row) {
    const Id node = rows.nodes.emplace_back(reader.add_node(sheet, row, node_column));
    if (is_missing_text(row[column])) return;
    const auto part = parts.find(lower_case(row[column].text));
    if (part == parts.end()) {
      sheet.fail_at(row, "the split is {}, not train, val or test.", excerpt(row[column]));
    }
    rows.of_node.resize(reader.nodes.size());
    if (rows.of_node[node] != SplitPart::none && rows.of_node[node] != part->second) {
      sheet.fail_at(row, "{} is in another split already. Keep one of its rows.",
                    excerpt(row[node_column]));
    }
    rows.of_node[node] = part->second;
  });
  reader.close(sheet, "split", count);
  return rows;
}

std::vector<Id> read_node_rows(RowSource& sheet, ReadContext& reader) {
  std::vector<Id> nodes;
  const Index count = reader.each_row(
      sheet, [&](const Row& row) { nodes.push_back(reader.add_node(sheet, row, 0)); });
  reader.close(sheet, "nodes", count);
  return nodes;
}

}  // namespace graphkeel
