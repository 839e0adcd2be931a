// A graph's nodes, events and labels as tables that refer to each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/graph_data.hpp"

namespace graphkeel {

/// Columns of references, each in the table that the one before leads to.
using KeyPath = std::vector<std::string>;

struct ForeignKey {
  std::string column;
  Id table;
  SharedArray<Id> rows;  ///< of that table; kNone where there is none
};

struct DataTable {
  enum class Kind : std::uint8_t { nodes, events, links, labels };

  double time(Id row) const { return times.empty() ? -INFINITY : times[row]; }
  /// The name of an attribute without the type's, or "" if it is another type's.
  std::string_view own_name(Id attribute) const;

  std::string name;  ///< its type, with a number if an earlier table has that too
  std::string type;
  std::string noun;  ///< one of its rows in a sentence: "invoice", "paid link"
  Kind kind;
  Id rows;  ///< the tables of nodes all have a row for every node of the graph
  /// When each row became known, which is never before a row that it refers to. A row whose time is
  /// not finite is no event.
  SharedArray<double> times;
  Names ids = {};  ///< may be empty
  std::vector<ForeignKey> keys = {};
  Attributes columns = {};
  Names dates = {};
  Names outcomes = {};
  bool has_prefixes = false;  ///< its attributes start with types
  bool undirected = false;
  bool timeless = false;  ///< its times only tell whether a row is hidden
};

/// A table's rows, as events of the rows that a path leads to.
struct Stream {
  std::string table;
  KeyPath path;

  friend auto operator<=>(const Stream&, const Stream&) = default;
};

/// What is asked: rows of the labels' table, or pairs of nodes for labels on links.
struct Questions {
  Index size() const { return std::ssize(times); }
  Questions at(std::span<const Id> places) const;

  Array<Id> rows;
  Array<double> times;
  Array<Pair> ends = {};  ///< kNone for a node that the graph lacks
};

class Database {
 public:
  /// The graph has dated labels, and must outlive it. Throws UsageError if their type is unknown.
  explicit Database(const GraphData& graph);

  const GraphData& graph() const { return *graph_; }
  const DatedLabels& labels() const { return labels_; }
  const std::vector<DataTable>& tables() const { return tables_; }
  /// Throws InputError if there is none of this name.
  const DataTable& table(const std::string& name) const;
  /// The table that the labels belong to.
  const DataTable& subject() const { return tables_[subject_]; }
  /// The column that named the labels' nodes in place of a type, or "".
  const std::string& role() const { return role_; }
  /// The given labels, as events at the times when they became known. Null if a rule makes them.
  const DataTable* label_table() const;
  /// The two keys of the subject that hold the ends of a link.
  std::array<const ForeignKey*, 2> link_ends() const;
  /// Whether the labels' links have no direction. Each is then in the tables once from each end.
  bool is_symmetric() const { return labels_.of_links() && subject().undirected; }

  /// Whether a label of an event has a later time than the event itself.
  bool asks_after_events() const;

  /// Whether times are seconds since 1970.
  bool has_calendar() const { return calendar_; }
  std::string time_text(double time) const;
  std::string span_text(double span) const;
  /// The precision of the events' times: a day, a second, 1 for whole numbers, or else 0.
  double tick() const { return tick_; }
  double time_after(double time) const;
  /// The first time after all events.
  double now() const { return now_; }

  /// The paths from a table, the shortest first, with the tables that they lead to.
  std::vector<std::pair<KeyPath, const DataTable*>> paths_from(const DataTable& table) const;
  /// Those of the tables with times that lead to `target`.
  std::vector<Stream> streams_of(const DataTable& target) const;
  /// Throws InputError if a column is missing.
  const DataTable& target_of(const DataTable& from, const KeyPath& path) const;
  /// For each row of the stream's table, the row that its path leads to, or kNone.
  SharedArray<Id> keys_of(const Stream& stream) const;
  /// The same from the questions. A row that was not yet known is kNone.
  Array<Id> follow(const Questions& questions, const KeyPath& path) const;

  /// The given labels' rows and times, in the order of labels().
  Questions labelled() const;
  /// For labels on links without times: the same, but without these labels and their links.
  Database without(std::span<const Id> labels) const;

 private:
  Id number_of(const std::string& type, bool of_events) const;
  const ForeignKey& key_called(const DataTable& table, const std::string& column) const;
  void add_nodes();
  void add_rows(const EventTable& events);
  void find_subject();
  void add_reverse_links();
  void add_labels();

  const GraphData* graph_;
  DatedLabels labels_;
  std::vector<DataTable> tables_;
  Id subject_ = kNone;
  std::string role_;
  bool calendar_ = false;
  double tick_;
  double now_ = 1;
};

}  // namespace graphkeel
