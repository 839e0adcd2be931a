#include "ingest/graph/read_labels.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/list_cells.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "graph/hiding.hpp"
#include "ingest/graph/attribute_columns.hpp"
#include "ingest/graph/links/time_columns.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {
namespace {

/// Leaves the columns that have a name or a value.
void keep_filled(const RowSource& table, Array<Index>& columns) {
  const Array<Index> filled = table.filled_columns();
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
Array<Index> find_label_columns(const RowSource& table, Array<Index> others,
                                const std::string& named) {
  keep_filled(table, others);
  if (!named.empty()) return {require_column(table, named, "label-column")};
  if (const auto column = column_meaning(table, others, Meaning::label)) return {*column};
  if (others.empty()) fail("{} needs two columns: a node and its label.", table.name);
  const auto holds_flags = [&](Index column) {
    return std::ranges::all_of(table.sample,
                               [&](const Line& line) { return flag_in(line[column]).has_value(); });
  };
  if (others.size() > 1 && !std::ranges::all_of(others, holds_flags)) {
    fail(
        "{} has {} columns beside the ids, and none is called 'label'. Choose one with "
        "--label-column, or give several labels of a node a row each.",
        table.name, others.size());
  }
  return others;
}

/// A row that gives a node a second, different label.
struct LabelConflict {
  std::string node, label, earlier_label;
  Index line, earlier_line;
};

/// The column that seems to say when each label held.
std::optional<Index> column_of_periods(const RowSource& table) {
  static const Line kPeriods = split_list("week, quarter, season, period, snapshot, step, round");
  if (const std::vector<TimeColumn> times = time_columns(table); !times.empty())
    return times[0].column;
  for (const Index column : table.filled_columns()) {
    const Line words = words_of_name(table.title(column));
    if (std::ranges::find_first_of(words, kPeriods) != words.end()) return column;
  }
  return {};
}

/// Throws if a column of dates would explain why nodes have several labels.
void refuse_dated_labels(const RowSource& table, const LabelConflict& conflict) {
  const std::optional<Index> when = column_of_periods(table);
  if (!when || table.filled_columns().size() < 3) return;
  table.fail_at({{}, conflict.line},
                "{} is {} here and {} in {} {}, and column {} seems to say when. To forecast, give "
                "--horizon. Otherwise keep the rows of one date, or give --multi-label if all hold "
                "at once.",
                conflict.node, conflict.label, conflict.earlier_label, table.unit,
                conflict.earlier_line, table.column_name(*when));
}

/// Where hardly any node has several labels, those that do are mistakes.
void check_conflicts(const RowSource& table, const LabelRows& rows, std::span<const Index> lines,
                     const Names& nodes) {
  Array<Index> first(nodes.size(), kNone);  // cell of each node
  Array<bool> has_several(nodes.size());
  std::optional<LabelConflict> conflict;
  for (Index at = 0; at < std::ssize(rows.cells); ++at) {
    const auto [node, label] = rows.cells[at];
    if (first[node] == kNone) first[node] = at;
    const Id earlier = rows.cells[first[node]].second;
    if (earlier == label) continue;
    has_several[node] = true;
    if (conflict) continue;
    conflict = {excerpt(nodes[node]), excerpt(rows.names.names()[label]),
                excerpt(rows.names.names()[earlier]), lines[at], lines[first[node]]};
  }
  if (!conflict) return;
  refuse_dated_labels(table, *conflict);
  const Index labelled = nodes.size() - std::ranges::count(first, kNone);
  const Index several = std::count(has_several.begin(), has_several.end(), true);
  if (20 * several >= labelled && (several > 1 || labelled < 6)) return;
  table.fail_at({{}, conflict->line},
                "{} is {} here, but {} in {} {}. Several labels are rare here ({} of {}). Keep one "
                "row of each node, or give --multi-label.",
                conflict->node, conflict->label, conflict->earlier_label, table.unit,
                conflict->earlier_line, with_commas(several), counted(labelled, "labelled node"));
}

LabelRows read_quantity_rows(RowSource& table, ReadContext& reader, Index node_column,
                             Array<Index> others) {
  keep_filled(table, others);
  const std::string& named = reader.options.label_column;
  if (named.empty() && others.size() > 1 && !column_meaning(table, others, Meaning::label)) {
    fail("{} has {} columns beside the ids. Choose the one to predict with --label-column.",
         table.name, others.size());
  }
  const Index column = find_label_columns(table, others, named)[0];
  table.record("numbers to predict: column " + table.column_name(column));
  LabelRows rows{.column = table.title(column)};
  NumberReader numbers(table, {column}, reader.options.decimal);
  const Index count = reader.each_row(table, [&](const Row& row) {
    const Id node = rows.nodes.emplace_back(reader.add_node(table, row, node_column));
    const std::optional<double> number = numbers.read(row, column);
    if (!number) {
      table.fail_at(
          row, "{} is not a number, which --label-kind number needs. Correct it or leave it empty.",
          excerpt(row[column]));
    }
    if (std::isnan(*number)) return;
    if (std::ssize(table.first_rows) < kShownRows)
      table.first_rows.push_back(
          fmt::format("{} is {}", excerpt(reader.nodes.names()[node]), *number));
    rows.quantity.resize(reader.nodes.size(), NAN);
    const float earlier = std::exchange(rows.quantity[node], static_cast<float>(*number));
    if (!std::isnan(earlier) && earlier != rows.quantity[node]) {
      const std::optional<Index> when = column_of_periods(table);
      table.fail_at(row, "{} has the value {} already. Keep one of its rows{}.",
                    excerpt(row[node_column]), earlier,
                    when ? ", such as the latest by column " + table.column_name(*when) : "");
    }
  });
  if (rows.quantity.empty()) fail("{} gives no node a number.", table.name);
  reader.close(table, "labels", count);
  return rows;
}

}  // namespace

LabelRows read_label_rows(RowSource& table, ReadContext& reader) {
  Array<Index> others;
  const Index node_column = reader.find_node_column(table, others);
  if (reader.options.number_labels) return read_quantity_rows(table, reader, node_column, others);
  const Array<Index> columns = find_label_columns(table, others, reader.options.label_column);
  const bool flags = columns.size() > 1;
  table.record(flags ? counted(std::ssize(columns), "column") + " of flags, one for each label"
                     : "labels: column " + table.column_name(columns[0]));

  const auto is_list = [](std::string_view cell) {
    return is_missing_mark(cell) || (cell.starts_with('[') && is_bracketed(cell));
  };
  const auto has_several = [](std::string_view cell) { return list_items(cell).size() > 1; };
  const Array<std::string_view> first = cells_in(table.sample, columns[0]);
  const bool lists =
      !flags && std::ranges::all_of(first, is_list) && std::ranges::any_of(first, has_several);

  LabelRows rows{.column = flags ? "" : table.title(columns[0])};
  std::string buffer;
  std::string missing_mark;
  Array<Index> lines;  // a cell each
  const Index count = reader.each_row(table, [&](const Row& row) {
    const Id node = rows.nodes.emplace_back(reader.add_node(table, row, node_column));
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const Cell& cell = row[columns[j]];
      if (is_missing_text(cell)) {
        if (!cell.empty()) missing_mark = excerpt(cell);
        continue;
      }
      std::string_view label = cell.spelled(buffer);
      if (flags) {
        const std::optional<bool> set = flag_in(label);
        if (!set) table.fail_at(row, "{} is not 0 or 1, as the rows above have.", excerpt(cell));
        if (!*set) continue;
        const bool named = !table.title(columns[j]).empty();
        label = buffer = named ? table.header[columns[j]] : std::to_string(j);
      }
      if (!lists) {
        rows.cells.push_back({node, rows.names.add(label)});
        continue;
      }
      for (const std::string& item : list_items(label))
        rows.cells.push_back({node, rows.names.add(item)});
    }
    lines.resize(rows.cells.size(), row.line);
  });
  if (!flags && !lists && !table.several_labels && !reader.options.multi_label)
    check_conflicts(table, rows, lines, reader.nodes.names());
  if (!missing_mark.empty()) {
    table.remark(missing_mark + " is read as no label; in double quotes it would be one");
  }
  if (rows.cells.empty()) table.warn("no node has a label");
  if (const std::string twins = near_twins(rows.names.names()); !twins.empty()) {
    table.warn("the labels " + twins);
  }
  if (too_many_values(rows.names.size(), std::ssize(rows.cells))) {
    table.warn(fmt::format(
        "{} have {}, which look like names or measurements. --label-column chooses another column, "
        "and --label-kind number predicts a quantity",
        counted(count, "row"), counted(rows.names.size(), "different label")));
  }
  for (const auto [node, label] :
       std::span(rows.cells).first(std::min<std::size_t>(kShownRows, rows.cells.size())))
    table.first_rows.push_back(excerpt(reader.nodes.names()[node]) + " is " +
                               excerpt(rows.names.names()[label]));
  reader.close(table, "labels", count);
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
  const Array<Id> nodes =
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

SplitRows read_split_rows(RowSource& table, ReadContext& reader) {
  static const std::map<std::string, SplitPart> parts = {
      {"train", SplitPart::train}, {"training", SplitPart::train}, {"val", SplitPart::val},
      {"valid", SplitPart::val},   {"validation", SplitPart::val}, {"dev", SplitPart::val},
      {"test", SplitPart::test},   {"testing", SplitPart::test},   {"none", SplitPart::none}};
  Array<Index> others;
  const Index node_column = reader.find_node_column(table, others);
  keep_filled(table, others);
  if (others.empty()) fail("{} needs two columns: a node and train, val or test.", table.name);
  const Index column =
      column_called(table, reader.options.split_column)
          .value_or(column_meaning(table, others, Meaning::split).value_or(others[0]));

  SplitRows rows;
  const Index count = reader.each_row(table, [&](const Row& row) {
    const Id node = rows.nodes.emplace_back(reader.add_node(table, row, node_column));
    if (is_missing_text(row[column])) return;
    const auto part = parts.find(lower_case(row[column].text));
    if (part == parts.end()) {
      table.fail_at(row, "the split is {}, not train, val, test or none.", excerpt(row[column]));
    }
    rows.of_node.resize(reader.nodes.size());
    if (rows.of_node[node].value_or(part->second) != part->second) {
      table.fail_at(row, "{} is in another split already. Keep one of its rows.",
                    excerpt(row[node_column]));
    }
    rows.of_node[node] = part->second;
  });
  reader.close(table, "split", count);
  return rows;
}

Array<Id> read_node_rows(RowSource& table, ReadContext& reader) {
  Array<Id> nodes;
  const Index count = reader.each_row(
      table, [&](const Row& row) { nodes.push_back(reader.add_node(table, row, 0)); });
  reader.close(table, "nodes", count);
  return nodes;
}

}  // namespace graphkeel
