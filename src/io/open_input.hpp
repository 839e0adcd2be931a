// From a file of any format, or a Table, to sheets.
#pragma once

#include <optional>

#include "graphkeel/table.hpp"
#include "io/formats/header.hpp"
#include "io/intake.hpp"
#include "io/sheet.hpp"

namespace graphkeel {

/// The sheet that was asked for, and what else its file holds: GraphML, LINQS and gnn-benchmark
/// files bring attributes or labels, and a matrix has nodes without links.
struct Input {
  Sheet sheet;
  std::optional<Sheet> nodes = {};
  std::optional<Sheet> attributes = {};
  std::optional<Sheet> labels = {};
};

/// Keeps a reference to a Table in `source`.
Input open_input(const Source& source, Role role, const ReadOptions& options,
                 const std::function<bool(std::string_view)>& is_id);

}  // namespace graphkeel
