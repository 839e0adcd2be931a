#include "ingest/graph/read_context.hpp"

#include <algorithm>
#include <set>

#include "core/settings.hpp"
#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "graphkeel/graph.hpp"
#include "ingest/graph/links/link_checks.hpp"

namespace graphkeel {
namespace {

/// The side of the links whose column has this one's name, or its space of ids.
std::optional<int> side_named(const RowSource& table, Index column, const LinkLayout& links) {
  const auto is_as = [&](Index end) {
    if (end < 0 || end >= std::ssize(links.header)) return false;
    const std::string_view space = declared_id_space(links.header[end]);
    return space.empty()
               ? !is_digits(links.header[end]) && column_called(table, links.header[end]) == column
               : declared_id_space(table.title(column)) == space;
  };
  if (is_as(links.source) == is_as(links.target)) return {};
  return is_as(links.source) ? 0 : 1;
}

}  // namespace

const OptionSpecs& read_options() {
  static const OptionSpecs specs = {
      {"header", false, "The first row names the columns (default: decided for each file)"},
      {"no-header", false, "The first row is data"},
      {"columns", "", "The links' SOURCE,TARGET[,WEIGHT] columns, by name or by position from 1"},
      {.name = "link-format",
       .fallback = "auto",
       .help =
           "A table has a row for each link; the others a row for each node, with its neighbours",
       .choices = {"auto", "table", "matrix", "adjacency-list", "sif"}},
      {"directed", false, "A link goes from its source to its target"},
      {"time", "",
       "Rows are events, with their times in this column: a name, a position from 1, or DAY,HOUR"},
      {"relation", "",
       "Links have types, in this column: a name or a position from 1. Implies --directed"},
      {.name = "date-order",
       .fallback = "auto",
       .help = "What 05/03/2024 means, where the other dates do not show it",
       .choices = {"auto", "day-first", "month-first"}},
      {"id-column", "", "The column of node ids in the attributes, labels and split"},
      {"name-column", "",
       "The column, of the attributes or the nodes, that the report and --explain call a node by"},
      {"label-column", "", "The column of labels, in the labels or else among the attributes"},
      {.name = "label-kind",
       .fallback = "class",
       .help = "number predicts a quantity, with a 90% interval",
       .choices = {"class", "number"}},
      {"label-type", "", "The type of nodes or of events that the labels belong to"},
      {"predict", "",
       "Forecast this for the nodes of --label-type, with labels made from the events: `no TYPE`, "
       "`any TYPE`, `count TYPE`, `sum TYPE.COLUMN` or `mean TYPE.COLUMN`"},
      {"horizon", "",
       "How far a forecast or the next links look ahead, such as 60d. A row of node,time,label is "
       "known this long "
       "after its time"},
      {"active", "", "Forecast only for nodes that had an event within this span, such as 180d"},
      {"link-label", "", "Predict this column of the links: a sign, a match or a rating"},
      {"multi-label", false, "A node's rows of labels all hold, however few nodes have several"},
      {"text", "", "Attribute columns to read as counts of words, and of their pieces if short"},
      {"min-frequency", 0,
       "Leave out terms that fewer nodes have; 0 means 2, or 1 with under 100 texts", 0},
      {"max-terms", VocabularyConfig().max_terms,
       "The most words and pieces to keep of a column of text", 1},
      {"categories", "", "Attribute columns to read as categories, whatever they hold"},
      {"lists", "", "Attribute columns whose cells list categories, with | or ; or , between them"},
      {"numeric", "", "Attribute columns to read as measurements, in which 0 is a value"},
      {"dates", "", "Attribute columns of dates, which are read as days since 1970"},
      {"ignore", "", "Attribute columns to leave out"},
      {.name = "repeats",
       .fallback = "auto",
       .help = "The weight of a repeated pair; auto sums each direction and averages the two",
       .choices = {"auto", "count", "sum", "mean", "max"}},
      {"drop-negative", false, "Drop links of negative weight"},
      {"drop-missing-ends", false,
       "Drop the rows of links with an end that is empty, NA or the like"},
      {"bipartite", false, "Sources and targets are two kinds of node, such as users and items"},
      {"prefix-sides", false, "Bipartite, with 'source:' or 'target:' put before each id"},
      {"same-ids", false,
       "An id is one node in both columns of the links, whatever they are called"},
      {"encoding", "UTF-8", "The encoding of text files, as iconv names it"},
      {.name = "decimal",
       .fallback = "auto",
       .help = "The decimal mark, where a file does not show what 1,234 means",
       .choices = {"auto", "point", "comma"}},
      {"strict", false, "Make warnings about the input errors"}};
  return specs;
}

const OptionSpecs& label_options() {
  static const OptionSpecs specs = [] {
    const Line names =
        split_list("label-column, label-kind, label-type, predict, horizon, active, link-label");
    OptionSpecs all = read_options();
    std::erase_if(all, [&](const OptionSpec& spec) { return !is_among(spec.name, names); });
    return all;
  }();
  return specs;
}

ReadOptions::ReadOptions(const Options& options) {
  const Settings settings(options, read_options());
  for (const OptionSpec& spec : read_options()) {
    const OptionValue& value = settings.values().at(spec.name);
    if (value != spec.fallback) changed[spec.name] = to_text(value);
  }
  if (settings.flag("header") && settings.flag("no-header")) {
    fail<UsageError>("Give --header or --no-header, not both.");
  }
  if (settings.flag("header") || settings.flag("no-header")) header = settings.flag("header");
  columns = split_list(settings.text("columns"));
  if (columns.size() == 1 || columns.size() > 3) {
    fail<UsageError>("--columns takes SOURCE,TARGET or SOURCE,TARGET,WEIGHT, not '{}'.",
                     settings.text("columns"));
  }
  text = split_list(settings.text("text"));
  vocabulary = {.min_frequency = settings.integer("min-frequency"),
                .max_terms = settings.integer("max-terms")};
  categories = split_list(settings.text("categories"));
  lists = split_list(settings.text("lists"));
  numeric = split_list(settings.text("numeric"));
  dates = split_list(settings.text("dates"));
  link_format = settings.text("link-format");
  same_ids = settings.flag("same-ids");
  drop_missing_ends = settings.flag("drop-missing-ends");
  ignore = split_list(settings.text("ignore"));
  id_column = settings.text("id-column");
  name_column = settings.text("name-column");
  label_column = settings.text("label-column");
  number_labels = settings.text("label-kind") == "number";
  multi_label = settings.flag("multi-label");
  request = {settings.text("label-type"), settings.text("predict"), settings.text("horizon"),
             settings.text("active"), settings.text("link-label")};
  changed.erase("multi-label");  // the labels show it
  time = settings.text("time");
  relation = settings.text("relation");
  date_order = settings.text("date-order");
  repeats = settings.text("repeats");
  encoding = settings.text("encoding");
  decimal = settings.text("decimal");
  prefix_sides = settings.flag("prefix-sides");
  bipartite = prefix_sides || settings.flag("bipartite");
  if (prefix_sides && same_ids) fail<UsageError>("Give --prefix-sides or --same-ids, not both.");
  if (prefix_sides) use_side_prefixes();
  directed = settings.flag("directed") || !relation.empty();
  drop_negative = settings.flag("drop-negative");
  strict = settings.flag("strict");
}

bool ReadOptions::names_no_node(const Cell& cell) const {
  return is_missing_text(cell) ||
         (drop_missing_ends && !cell.quoted && std::ranges::count(kNoNodeMarks, cell.text) > 0);
}

void ReadOptions::use_side_prefixes() {
  prefix_sides = bipartite = true;
  end_prefixes = {std::string(kSidePrefixes[0]), std::string(kSidePrefixes[1])};
  changed["prefix-sides"] = to_text(true);
}

void ReadOptions::use_relations(const std::string& column) {
  changed["relation"] = relation = column;
  directed = true;
}

bool ReadContext::knows(std::string_view id) const {
  return nodes.names().find(id) != kNone || (earlier != nullptr && earlier->find(id) != kNone);
}

bool ReadContext::has_node(std::string_view id) const {
  const auto has = [&](const std::string& prefix) {
    return !prefix.empty() && knows(prefix + std::string(id));
  };
  return knows(id) || has(options.node_prefix()) || std::ranges::any_of(options.end_prefixes, has);
}

Id ReadContext::add_node(const RowSource& table, const Row& row, Index column) {
  std::string buffer;
  const std::string_view id = row[column].spelled(buffer);
  if (id.empty()) {
    table.fail_at(row, "column {} has no node id. Fill it in or remove the row.",
                  table.column_name(column));
  }
  if (const std::string prefix = options.node_prefix(); !id.starts_with(prefix))
    return nodes.add(prefix + std::string(id));
  if (!options.prefix_sides || id.starts_with(kSidePrefixes[0]) ||
      id.starts_with(kSidePrefixes[1])) {
    return nodes.add(id);
  }
  if (side_of_ids) return nodes.add(std::string(kSidePrefixes[*side_of_ids]).append(id));
  const std::string source = std::string(kSidePrefixes[0]).append(id);
  const std::string target = std::string(kSidePrefixes[1]).append(id);
  if (knows(source) == knows(target)) {
    table.fail_at(row,
                  "the side of {} is not known. Write 'source:' or 'target:' before it, or give "
                  "its column the name that it has in the links.",
                  excerpt(id));
  }
  return nodes.add(knows(source) ? source : target);
}

Array<Id> ReadContext::add_nodes(const std::string& prefix, const Names& ids) {
  Array<Id> added;
  for (Id k = 0; k < ids.size(); ++k)
    added.push_back(ids[k].starts_with(prefix) ? nodes.add(ids[k])
                                               : nodes.add(prefix + std::string(ids[k])));
  return added;
}

Index ReadContext::find_node_column(RowSource& table, Array<Index>& others) {
  const Array<Index> filled = table.filled_columns();
  if (filled.empty()) fail("{} is empty.", table.name);
  const auto known_in = [&](Index column) {
    std::set<std::string_view> ids;
    for (const std::string_view id : cells_in(table.sample, column)) {
      if (has_node(id)) ids.insert(id);
    }
    return std::ssize(ids);
  };
  const bool indexed = is_index_column(table, filled[0]);
  std::optional<Index> node;
  if (!options.id_column.empty()) node = column_called(table, options.id_column);
  if (!node) node = column_meaning(table, filled, Meaning::node);
  const LinkLayout& links = reading.layout.width > 0 ? reading.layout : options.known_layout;
  if (!node && options.prefix_sides && options.id_column.empty()) {
    const auto named = std::ranges::find_if(
        filled, [&](Index column) { return side_named(table, column, links).has_value(); });
    if (named != filled.end()) node = *named;
  }
  if (!node && !options.id_column.empty() && table.width > 2 && !table.header.empty()) {
    node = require_column(table, options.id_column, "id-column");
  }
  if (!node) {
    // An index holds the ids, unless it only counts rows and the next column has as many nodes.
    const bool ids_follow = indexed && filled.size() > 2 && counts_rows(table.sample, filled[0]) &&
                            known_in(filled[1]) >= std::max<Index>(1, known_in(filled[0]));
    node = filled[ids_follow ? 1 : 0];
  }
  if (known_in(*node) == 0 && options.id_column.empty()) {
    for (Index column : std::span(filled).first(std::min<std::size_t>(filled.size(), 20))) {
      if (!holds_numbers(table.sample, column) && 2 * known_in(column) > std::ssize(table.sample)) {
        node = column;
        table.remark(fmt::format("column {} matches the links' ids", table.column_name(column)));
        break;
      }
    }
  }
  side_of_ids = side_named(table, *node, links);
  table.record("node ids: column " + table.column_name(*node));
  for (Index column = 0; column < table.width; ++column) {
    if (column != *node && !(indexed && column == filled[0]) &&
        table.type_of(column) != Declared::spread)
      others.push_back(column);
  }
  return *node;
}

void ReadContext::close(const RowSource& table, const std::string& role, Index rows) {
  InputRecord& record = reading.inputs.emplace_back(InputRecord{role, table.name, rows});
  record.first_rows = table.first_rows;
  side_of_ids = {};
  for (const Finding& finding : table.findings) {
    const std::string sentence = fmt::format("{}: {}.", table.name, finding.text);
    if (finding.level == Finding::Level::warning) {
      reading.warnings.push_back(sentence);
      continue;
    }
    record.decisions.push_back(finding.text);
    if (finding.level == Finding::Level::remark && !is_among(sentence, reading.remarks)) {
      reading.remarks.push_back(sentence);
    }
  }
}

void ReadContext::announce() const {
  if (options.strict && !reading.warnings.empty()) {
    fail("--strict allows no warning about the input:\n{}", join(reading.warnings, "\n"));
  }
  for (const std::string& remark : reading.remarks) context.note(remark);
  for (const std::string& warning : reading.warnings) context.warn(warning);
}

}  // namespace graphkeel
