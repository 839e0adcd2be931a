// Columns that were written after their rows, and so would show a forecast the future.
#pragma once

#include <set>

#include "forecast/features/timeline.hpp"

namespace graphkeel {

/// By (table, column).
using TableColumns = std::set<std::pair<std::string, std::string>>;

/// Whether an attribute is of one of these columns.
bool is_late(const DataTable& table, Id attribute, const TableColumns& columns);

/// They are of three kinds. A date such as "delivered on" or "last seen" is later than its event,
/// or than its node's first event; the rows before `end` show that. A node's total, such as "orders
/// so far", is the count or a sum of all its events. A node's final state, such as "status =
/// closed", tells when its events ended, far better than when they began.
TableColumns late_columns(Timelines& timelines, double end);

}  // namespace graphkeel
