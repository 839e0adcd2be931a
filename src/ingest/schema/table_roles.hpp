// Which tables hold nodes and which hold links, and which columns hold the ids of which type.
#pragma once

#include <map>

#include "ingest/schema/table_profile.hpp"

namespace graphkeel {

/// A column that holds ids.
struct IdColumn {
  const ProfiledColumn* column = nullptr;
  std::string type = {};
  std::string doubt = {};  ///< a sentence, or empty
};

struct TableRole {
  const TableProfile* table;
  IdColumn key = {};  ///< has no column in a table of links
  /// The foreign keys of a table of nodes. Of links, the two ends and then any others.
  std::vector<IdColumn> references = {};

  bool holds_nodes() const { return key.column != nullptr; }
};

/// Names come first. Values alone join two columns only where chance would not: small whole numbers
/// are in every table. Throws InputError for a table that can be neither.
std::vector<TableRole> table_roles(std::span<const TableProfile> tables);

/// Whether a name such as `buyer` or `manager_id` says what part a node plays, and not its type.
bool names_a_part(const ProfiledColumn& column);

}  // namespace graphkeel
