// Whether the first row of delimited text names the columns or is data.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "core/context.hpp"
#include "formats/table/input.hpp"

namespace graphkeel {

/// What is known about a text file before it is opened.
struct Expected {
  Role role = Role::links;
  std::optional<bool> header = {};                   // as the user says
  Line columns = {};                                 // names that the options mention
  std::function<bool(std::string_view)> is_id = {};  // whether the graph has it already
  std::string time = {};                             // the option
  std::string link_format = "auto";                  // likewise
  Context context = Context(1);                      // which parses it
};

struct HeaderVerdict {
  bool is_header;
  bool certain;
};

/// All lines have one width. The user's word settles it for links, and for the other inputs
/// where they leave doubt: one flag serves all files, and they need not be alike.
HeaderVerdict judge_header(const Line& first, std::span<const Line> rest, const Expected& expected);

/// Whether the line has the usual names of the role, so that it stands out from titles above it.
bool has_usual_names(const Line& line, Role role);

}  // namespace graphkeel
