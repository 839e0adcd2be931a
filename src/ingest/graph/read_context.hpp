// What the readers of links, attributes and labels share while one graph is read.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/row_source.hpp"
#include "formats/table/time_reader.hpp"
#include "graph/names.hpp"
#include "graph/schema.hpp"
#include "ingest/graph/id_pool.hpp"
#include "ingest/graph/text_columns.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {

/// What the options, or a schema's [labels], say about labels, as it was typed.
struct LabelRequest {
  /// Whether they are DatedLabels.
  bool is_dated() const {
    return !(rule.empty() && horizon.empty() && active.empty() && link_column.empty());
  }

  std::string type, rule, horizon, active, link_column;
};

/// Those of read_options() that say what to predict.
const OptionSpecs& label_options();

/// read_options(), checked.
struct ReadOptions {
  explicit ReadOptions(const Options& options = {});

  std::map<std::string, std::string> changed;  // from their defaults, as text
  std::optional<bool> header;
  Line columns, text, categories, lists, numeric, dates, ignore;
  std::string id_column, name_column, label_column, time, relation, date_order, repeats, encoding,
      decimal, link_format;
  bool directed, bipartite, prefix_sides, drop_negative, strict, number_labels, same_ids,
      drop_missing_ends, multi_label;
  VocabularyConfig vocabulary;
  LabelRequest request;

  std::array<std::string, 2> end_prefixes;  // what goes before the ids of sources and of targets

  /// Set for the one table of links of a new graph, whose rows may show what kind of graph it is.
  bool first_links = false;
  /// As if the options had been given.
  void use_side_prefixes();
  void use_relations(const std::string& column);

  // Set for a table of a schema.
  bool in_schema = false;
  std::string node_type;  // of a table of nodes; empty if there are no types
  std::string split_column;
  bool ends_may_lack = false;   // as foreign keys do; such a row is no link
  bool rows_are_nodes = false;  // the attributes are those of events, by the number of their row
  std::map<std::string, std::string> shared_texts;  // as in ReadReport

  // Set where a file follows the links of a model.
  LinkLayout known_layout;
  std::vector<std::string> known_columns;          // its columns of categories and of text
  std::vector<std::string> known_lists;            // those that were lists
  std::map<std::string, std::string> known_cells;  // as in ReadReport
  int known_tokenizer = 1;
  std::optional<KnownTimes> known_times;

  /// Whether a cell of ids stands for none, where one may.
  bool names_no_node(const Cell& cell) const;
  bool timed() const { return !time.empty() || known_times; }
  std::string node_prefix() const { return node_type.empty() ? "" : node_type + kTypeMark; }
  std::string column_prefix() const { return node_type.empty() ? "" : node_type + kColumnMark; }
};

struct ReadContext {
  ReadOptions options;
  const Context& context;
  IdPool nodes = {};
  IdPool relations = {};  // those that a column names
  ReadReport reading = {};
  std::map<std::string, TextColumn> shared_texts = {};  // whose terms are chosen after all tables
  std::optional<int> side_of_ids = {};  // in the table at hand, if its column of ids names one
  const Names* earlier = nullptr;       // the nodes of a graph that the inputs add to

  /// Whether this very id is among the nodes, or the earlier ones.
  bool knows(std::string_view id) const;
  /// Whether an input that was read earlier has this node.
  bool has_node(std::string_view id) const;

  /// The node in a cell of any input but the links.
  Id add_node(const RowSource& table, const Row& row, Index column);

  /// The node of each of these ids, with the prefix before those that lack it.
  Array<Id> add_nodes(const std::string& prefix, const Names& ids);

  /// Chooses the column of node ids. `others` receives the rest, without a row index.
  Index find_node_column(RowSource& table, Array<Index>& others);

  /// Scans the table within the limits, stopping on request. Returns the number of rows.
  template <class Visit>
  Index each_row(const RowSource& table, const Visit& visit) const {
    const Index rows_between_checks = 1 + 1'000'000 / (1 + table.width);
    Index rows = 0;
    Index next_check = rows_between_checks;
    table.scan([&](const Row& row) {
      if (++rows == next_check) {
        context.stop_if_cancelled();
        if (rows > kMaxRows) table.fail_at(row, "the limit is {} rows.", kMaxRows);
        next_check += rows_between_checks;
      }
      visit(row);
    });
    return rows;
  }

  /// Keeps what was decided about a table that has been read.
  void close(const RowSource& table, const std::string& role, Index rows);

  /// Tells the user what was found; under `strict`, throws if there is a warning.
  void announce() const;
};

}  // namespace graphkeel
