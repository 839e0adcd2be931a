#pragma once

#include "graph/attributes.hpp"

namespace graphkeel {

/// A column of ids: of nodes, or of the rows of a table of events.
struct EventReference {
  std::string column;
  std::string type;
  bool to_events = false;
  SharedArray<Id> targets;  ///< a row each; kNone where it is empty or names no event
};

/// What the rows of an EventTable were in the input. Saved in model files: never renumber.
enum class RowKind : std::uint8_t {
  events = 0,
  links = 1,
  undirected_links = 2,
  foreign_keys = 3  ///< from the node that a row describes to the one that it names
};

/// The rows of a table of events or of links, in the file's order, with all their columns.
///
/// No fold hides these rows. So whatever learns from them must read only those before its time.
struct EventTable {
  std::string type;
  Id rows = 0;
  Names ids = {};                  ///< none unless the schema names their column
  SharedArray<double> times = {};  ///< empty only for links without times
  std::vector<EventReference> references = {};
  Attributes columns = {};  ///< the other ones, with a row for each of these
  Names outcomes = {};      ///< the columns that a question about their own row may not read
  Names dates = {};         ///< the columns that hold dates, as days since 1970
  RowKind kind = RowKind::events;
};

}  // namespace graphkeel
