// Tables that are made from another as it is scanned.
#pragma once

#include "formats/table/row_source.hpp"

namespace graphkeel {

/// The columns that "a,b" names, if the table has no column of that whole name; else none.
Array<Index> parts_of_name(const RowSource& table, const std::string& name);

/// The parts of a key get a bar between them, and those of a time are written as one.
enum class Joining { key, time };

/// If `name` has such parts, adds a column of that name which joins their cells, and is empty where
/// one of them is.
void add_joined_column(RowSource& table, const std::string& name, Joining joining);

void keep_rows_if(RowSource& table, std::function<bool(const Row&)> keeps);

/// Keeps the rows that have one of these values in the column.
void keep_rows_with(RowSource& table, Index column, const Line& values);

/// Replaces each cell of a column by what `change` makes of it, whose text may live in the buffer.
void change_cells(RowSource& table, Index column,
                  std::function<Cell(const Cell&, std::string& buffer)> change);

}  // namespace graphkeel
