// Nodes or edges that each bring their own keys, as in GraphML, GEXF, GML, Pajek and JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/file/limits.hpp"
#include "formats/table/input.hpp"
#include "graph/names.hpp"

namespace graphkeel {

/// A table that is filled row by row, and holds only the cells that are set.
class RecordTable {
 public:
  /// The `leading` columns, such as the ids, are set by their places. No key can name them.
  RecordTable(ExpansionLimit file, Line leading);

  /// The column of a key, which is added if it is new.
  Index column(std::string_view key);
  [[noreturn]] void refuse_long_key(std::string_view key) const;
  const Line& header() const { return header_; }
  Index rows() const { return std::ssize(starts_); }

  void add_row() { starts_.push_back(std::ssize(entries_)); }
  /// In the last row. A column is Declared::text if all its cells are.
  void set(Index column, std::string_view value, bool is_text = false);
  /// For the rows that do not set it.
  void set_default(Index column, std::string value) { defaults_[column] = std::move(value); }
  bool has_default(Index column) const { return !defaults_[column].empty(); }

  /// `unit` is what its rows are called in messages.
  RowSource table(const std::string& unit) &&;

 private:
  struct Entry {
    Index column;
    std::size_t end;  // of its value in text_
  };
  void scan(const RowVisitor& visit) const;

  ExpansionLimit file_;
  Line header_;
  Index leading_;
  Names keys_;
  Line defaults_;
  std::vector<std::optional<bool>> all_text_;
  Array<Index> starts_;  // of each row's entries
  Array<Entry> entries_;
  std::string text_;
};

constexpr const char* kNumbersAsIds =
    "not every node has a label of its own, so the ids are the numbers";

/// What a file of a whole graph holds.
struct GraphRecords {
  explicit GraphRecords(const ExpansionLimit& file)
      : nodes(file, {"node"}), edges(file, {"source", "target"}) {}

  void add_node(std::string_view id);
  void add_edge(std::string_view source, std::string_view target);

  /// The edges, the nodes, and the nodes' data as attributes.
  Input input(const std::string& format, LinkKind kind) &&;

  RecordTable nodes;
  RecordTable edges;
  std::optional<bool> directed;  ///< as the file declares
  bool had_drawing = false;      ///< positions or colours that were passed over
  bool may_name_nodes = false;   ///< its ids may be mere places, beside a key `name`
  Line remarks;
};

}  // namespace graphkeel
