#include "ingest/graph/links/link_columns.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/table_views.hpp"
#include "ingest/graph/links/time_columns.hpp"

namespace graphkeel {
namespace {

constexpr std::size_t kMaxUnnamedColumns = 5;

/// The third column of a file without a header.
bool is_unnamed_weight(const RowSource& table, Index column) {
  if (holds_dictionaries(table, column)) return true;
  const auto is_unix_time = [](std::string_view cell) { return plain_number(cell) > 3e8; };  // 1979
  const Array<std::string_view> cells = cells_in(table.sample, column);
  return std::ranges::any_of(cells, looks_numeric) && !std::ranges::all_of(cells, is_unix_time);
}

bool starts_with_index(const RowSource& table, std::span<const Index> columns) {
  if (columns.size() < 3 || table.header.empty()) return false;
  const bool link_ids = means(table.header[columns[0]], Meaning::node) &&
                        counts_rows(table.sample, columns[0]) &&
                        !means(table.header[columns[2]], Meaning::weight);
  return link_ids || is_index_column(table, columns[0]);
}

void warn_of_doubt(RowSource& table, const LinkEnds& ends) {
  if (ends.doubt.empty()) return;
  table.warn(fmt::format(
      "took columns {} and {} for the ends of the links, but {}. Settle it with --columns",
      table.column_name(ends.source), table.column_name(ends.target), ends.doubt));
}

/// For a forecast about the nodes of one file. Both are the same if only one column holds ids.
std::optional<LinkEnds> event_ends(RowSource& table, const Array<Index>& columns,
                                   const ReadOptions& options) {
  const LabelRequest& request = options.request;
  if (options.in_schema || !request.is_dated() || !request.link_column.empty()) return {};
  const std::optional<Index> subject = column_called(table, request.type);
  const Array<Index> ids = id_columns_of_events(table, columns, subject);
  if (ids.empty() || (ids.size() == 1 && options.bipartite)) return {};
  LinkEnds ends = ids.size() == 1 ? LinkEnds{ids[0], ids[0]} : find_link_ends(table, ids);
  if (subject && std::ranges::count(ids, *subject) > 0 && ends.target != *subject)
    ends.source = *subject;
  warn_of_doubt(table, ends);
  return ends;
}

LinkColumns guess_link_columns(RowSource& table, std::optional<Index> time,
                               std::optional<Index> relation, const ReadOptions& options) {
  Array<Index> rest = table.filled_columns();
  std::erase_if(rest, [&](Index column) {
    return column == time || column == relation || table.type_of(column) == Declared::spread;
  });
  auto source = column_meaning(table, rest, Meaning::source);
  auto target = column_meaning(table, rest, Meaning::target);
  auto weight = column_meaning(table, rest, Meaning::weight);
  if (source && target) return {*source, *target, weight, time};
  if (const auto ends = time && !relation ? event_ends(table, rest, options) : std::nullopt)
    return {ends->source, ends->target, {}, time};
  const bool of_nodes = column_meaning(table, rest, Meaning::label) ||
                        column_meaning(table, rest, Meaning::attribute);
  if (of_nodes && !target && rest.size() <= 3 && column_meaning(table, rest, Meaning::node)) {
    fail(
        "{} has the columns {}, as labels or attributes do. Give the links first, or choose "
        "their columns with --columns.",
        table.name, excerpts(table.header));
  }
  if (starts_with_index(table, rest)) rest.erase(rest.begin());
  if (weight) std::erase(rest, *weight);
  if (rest.size() < 2 && (time || relation)) {
    fail("{} needs a source and a target beside the {} in column {}.", table.name,
         time ? "times" : "relations", table.column_name(time.value_or(relation.value_or(0))));
  }
  if (rest.size() < 2) {
    fail(
        "{} needs two columns, a source and a target, separated by commas, tabs, semicolons or "
        "spaces. It starts with {}.",
        table.name,
        excerpts(table.header.empty() && !table.sample.empty() ? table.sample[0] : table.header));
  }
  const LinkEnds ends = find_link_ends(table, rest);
  if (rest.size() > kMaxUnnamedColumns && !ends.shown) {
    fail(
        "{} has {} columns, no 'source' and 'target' among them, and no two that share ids. "
        "Choose two with --columns. For an adjacency matrix or list, give --link-format.",
        table.name, rest.size());
  }
  warn_of_doubt(table, ends);
  const auto next = std::ranges::upper_bound(rest, std::max(ends.source, ends.target));
  const bool unnamed =
      next != rest.end() && (table.header.empty() || is_digits(table.header[*next]));
  if (!weight && unnamed && is_unnamed_weight(table, *next)) weight = *next;
  return {ends.source, ends.target, weight, time, {}, ends.relation};
}

/// A forecast reads every column, so it has no unused ones.
void note_event_columns(RowSource& table, const LinkColumns& columns) {
  const std::string source = table.column_name(columns.source);
  table.record(columns.has_one_end() ? "events of the nodes in column " + source
                                     : fmt::format("links from column {} to column {}", source,
                                                   table.column_name(columns.target)));
}

void note_link_columns(RowSource& table, const LinkColumns& columns, bool settled) {
  Line unused;
  bool unused_numbers = false;
  for (Index column : table.filled_columns()) {
    if (columns.uses(column) || table.type_of(column) == Declared::spread) continue;
    unused.push_back(table.column_name(column));
    unused_numbers |= holds_numbers(table.sample, column) && !is_index_column(table, column);
  }
  std::string text = fmt::format(
      "links from column {} to column {}, {}", table.column_name(columns.source),
      table.column_name(columns.target),
      columns.weight ? "weighted by column " + table.column_name(*columns.weight) : "unweighted");
  if (columns.relation) text += "; relations in column " + table.column_name(*columns.relation);
  if (unused.size() > 6) {
    unused.resize(6);
    unused.emplace_back("...");
  }
  if (!unused.empty()) text += "; not used: " + join(unused);
  const bool named_ends = means(table.title(columns.source), Meaning::source) ||
                          name_link_ends(table.title(columns.source), table.title(columns.target));
  const bool obvious =
      columns.weight ? named_ends : !unused_numbers && (named_ends || unused.empty());
  if (obvious || settled) {
    table.record(text);
  } else {
    table.remark(text + " (--columns chooses others)");
  }
}

std::optional<Index> likely_time_column(const RowSource& table) {
  const std::vector<TimeColumn> found = time_columns(table);
  if (found.empty() || table.filled_columns().size() < 3) return {};
  return found[0].column;
}

/// The column that has the name which `column` had in a model's links.
std::optional<Index> column_named_as(const RowSource& table, const LinkLayout& known,
                                     Index column) {
  if (column < 0 || column >= std::ssize(known.header) || is_digits(known.header[column]) ||
      known.header[column].empty()) {
    return {};
  }
  return column_called(table, known.header[column]);
}

/// `column` of a model's links, if the table is as wide as they were.
std::optional<Index> column_placed_as(const RowSource& table, const LinkLayout& known,
                                      Index column) {
  if (table.width != known.width || column < 0 || column >= table.width) return {};
  return column;
}

std::string known_time_name(const ReadOptions& options) {
  const LinkLayout& known = options.known_layout;
  return options.known_times && known.time >= 0 && known.time < std::ssize(known.header)
             ? known.header[known.time]
             : "";
}

std::optional<Index> find_time_column(const RowSource& table, const ReadOptions& options) {
  if (!options.time.empty()) return require_column(table, options.time, "time");
  if (!options.known_times) return {};
  const LinkLayout& known = options.known_layout;
  if (const auto named = column_named_as(table, known, known.time)) return named;
  const auto placed = column_placed_as(table, known, known.time);
  const bool fits =
      placed && (!options.known_times->format.calendar || holds_dates(table.sample, *placed) ||
                 holds_calendar_numbers(table.sample, *placed));
  if (fits && (table.header.empty() || table.header == known.header)) return placed;
  if (const auto likely = likely_time_column(table)) return likely;
  return table.header.empty() ? placed : std::nullopt;
}

/// The columns of a model's links, if the table has their layout or their names.
std::optional<LinkColumns> known_link_columns(const RowSource& table, const LinkLayout& known,
                                              std::optional<Index> time) {
  const bool alike = table.header == known.header && time.value_or(kNone) == known.time;
  const auto find = [&](Index column) {
    const auto found = (alike ? column_placed_as : column_named_as)(table, known, column);
    return found == time ? std::nullopt : found;
  };
  const auto source = find(known.source);
  const auto target = find(known.target);
  if (!source || !target) return {};
  auto weight = find(known.weight);
  if (!weight && known.weight != kNone) {
    Array<Index> rest = table.filled_columns();
    std::erase_if(rest, [&](Index j) { return j == source || j == target || j == time; });
    weight = column_meaning(table, rest, Meaning::weight);
  }
  return LinkColumns{*source, *target, weight, time};
}

LinkColumns chosen_link_columns(const RowSource& table, const Line& named,
                                std::optional<Index> time) {
  const auto find = [&](const std::string& name) {
    const Index column = require_column(table, name, "columns");
    if (column == time) {
      fail("{}: column {} holds the times, so --columns cannot name it too.", table.name,
           table.column_name(column));
    }
    return column;
  };
  return {find(named[0]), find(named[1]),
          named.size() > 2 ? std::optional(find(named[2])) : std::nullopt, time};
}

}  // namespace

std::optional<Index> mark_link_label(RowSource& table, const ReadOptions& options) {
  const std::string& name = options.request.link_column;
  if (name.empty()) return {};
  const std::optional<Index> column =
      options.in_schema ? column_called(table, name) : require_column(table, name, "link-label");
  if (column) mark_as_key(table, *column);
  return column;
}

LinkColumns find_link_columns(RowSource& table, const ReadOptions& options) {
  add_joined_column(table, options.time.empty() ? known_time_name(options) : options.time,
                    Joining::time);
  const std::optional<Index> time = find_time_column(table, options);
  const std::optional<LinkColumns> settled =
      options.columns.empty() ? known_link_columns(table, options.known_layout, time)
                              : chosen_link_columns(table, options.columns, time);
  std::optional<Index> relation;
  if (!options.relation.empty()) relation = require_column(table, options.relation, "relation");
  if (!relation && options.first_links && options.columns.empty()) relation = table.relation;
  const std::optional<Index> label = mark_link_label(table, options);
  LinkColumns columns = settled ? *settled : guess_link_columns(table, time, relation, options);
  if (columns.weight == label) columns.weight.reset();
  if (label && (columns.uses(*label) || label == relation))
    fail<UsageError>("{}: column {} is part of the links, so --link-label cannot name it.",
                     table.name, table.column_name(*label));
  if (relation && columns.uses(*relation)) {
    fail("{}: column {} holds the relations, so no other option can name it too.", table.name,
         table.column_name(*relation));
  }
  if (options.first_links && !relation && columns.between && table.header.empty()) {
    relation = columns.between;
    table.remark(
        fmt::format("the rows are triples, so the links have a direction and a relation. --columns "
                    "{},{} reads them without",
                    columns.source + 1, columns.target + 1));
  }
  columns.relation = relation;
  if (options.request.is_dated()) {
    note_event_columns(table, columns);
  } else {
    note_link_columns(table, columns, settled.has_value());
  }
  return columns;
}

LinkLayout layout_of(const RowSource& table, const LinkColumns& columns) {
  return {table.header,
          table.width,
          columns.source,
          columns.target,
          columns.weight.value_or(kNone),
          columns.time.value_or(kNone)};
}

void suggest_time_column(RowSource& table, const LinkColumns& columns) {
  if (const auto finer = columns.time ? finer_columns(table, *columns.time) : Array<Index>();
      !finer.empty()) {
    table.warn(fmt::format(
        "events are tied, though column {} says when each happened. To use it, give --time {}",
        table.column_name(finer[0]), time_option(table, *columns.time)));
  }
  auto column = likely_time_column(table);
  if (!column && !columns.uses(0) && holds_calendar_numbers(table.sample, 0)) column = 0;
  if (!column || columns.time) return;
  if (columns.uses(*column) && column != columns.weight) return;
  const bool named = names_a_time(table.title(*column));
  table.remark(fmt::format("column {} looks like a time. To read the rows as events, add --time {}",
                           table.column_name(*column),
                           named ? time_option(table, *column) : std::to_string(*column + 1)));
}

std::optional<Index> likely_relation_column(const RowSource& table) {
  const Array<Index> filled = table.filled_columns();
  if (filled.size() < 3 || table.header.empty()) return {};
  if (const auto named = column_meaning(table, filled, Meaning::relation)) return named;
  // Gephi's column of that name says only whether a link has a direction.
  auto type = column_called(table, "type");
  if (!type) type = column_called(table, ":TYPE");
  const auto is_direction = [&](const Line& line) {
    return lower_case(line[*type]).ends_with("directed");
  };
  return type && std::ranges::none_of(table.sample, is_direction) ? type : std::nullopt;
}

void suggest_relation_column(RowSource& table, const LinkColumns& columns) {
  const auto column = columns.between ? columns.between : likely_relation_column(table);
  if (!column || columns.relation) return;
  table.remark(
      fmt::format("column {} looks like a relation. To give the links types, add --relation {}",
                  table.column_name(*column), column_option(table, *column)));
}

bool holds_dictionaries(const RowSource& table, Index column) {
  return !table.sample.empty() && std::ranges::all_of(table.sample, [&](const Line& line) {
    return line[column].starts_with('{') && line[column].ends_with('}');
  });
}

}  // namespace graphkeel
