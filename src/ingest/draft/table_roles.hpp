// Which tables hold nodes, links and events, and which columns hold the ids of which type.
#pragma once

#include <span>

#include "ingest/draft/table_profile.hpp"

namespace graphkeel {

/// A column that holds ids.
struct IdColumn {
  const ProfiledColumn* column = nullptr;
  std::string type = {};
  std::string doubt = {};  ///< a sentence, or empty
};

enum class TableKind { nodes, links, events, left_out };

struct TableRole {
  TableProfile* table;
  IdColumn key = {};  ///< has no column unless each row has an id of its own
  /// Its foreign keys. Of links, the two ends and then any others.
  std::vector<IdColumn> references = {};
  TableKind kind = TableKind::nodes;
  const ProfiledColumn* time = nullptr;
  bool is_dated = false;    ///< events that are read as nodes, and keep their time
  std::string remark = {};  ///< sentences about what is left out

  bool has_key() const { return key.column != nullptr; }
};

/// The key of each table, by what a database declares, else by name and uniqueness.
void find_own_keys(std::span<TableRole> roles);

/// Each table's references. A column holds the ids of a type if that is declared; if it is named
/// after the type; or if far more of its values are such ids than chance would make them.
void find_references(std::span<TableRole> roles);

/// Both of those, and then the kinds and the times. `label` is the column to predict, or empty.
std::vector<TableRole> table_roles(std::span<TableProfile> tables, const std::string& label);

/// The column that says when each row happened, or null. The time of an import is none.
const ProfiledColumn* event_time(const TableProfile& table, bool calendar_only);

/// The column of `label`, or if that is empty one that is called a label; or null.
const ProfiledColumn* label_column(const TableProfile& table, const std::string& label);

/// What a table is about: "author" for author_labels.csv.
std::string subject_of(const TableProfile& table);

/// As `cust` does "customer".
bool abbreviates(const std::string& word, const std::string& whole);

/// Whether it is called a source or a target, or has no name.
bool is_an_end(const ProfiledColumn& column);

/// A label, a split or the long form of attributes: what only a table of nodes has.
bool describes_a_node(const ProfiledColumn& column);

bool is_weight_or_time(const ProfiledColumn& column);

/// Whether the table's name has the column's words.
bool is_named_in(const ProfiledColumn& column, const TableProfile& table);

/// As `from_city` and `start_station_id` do.
bool starts_with_end_word(const ProfiledColumn& column);

/// Whether a name such as `buyer` or `manager_id` says what part a node plays, and not its type.
bool names_a_part(const ProfiledColumn& column);

/// Whether a name such as `assignee_id` or `created_by` is that of a part that people play.
bool names_a_job(const ProfiledColumn& column, const TableProfile& table);

}  // namespace graphkeel
