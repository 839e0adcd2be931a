#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace graphkeel {

using OptionValue = std::variant<bool, std::int64_t, double, std::string>;

/// Options under the names of the command's flags: `{{"dim", 64}, {"method", "keel"}}`.
/// `_` stands for `-`, text is parsed where a number is due, and a list is comma-separated text.
using Options = std::map<std::string, OptionValue>;

/// The one declaration of an option. Flags, keywords and validation all come from it.
struct OptionSpec {
  std::string name;
  OptionValue fallback;  ///< the default, whose type is the option's type
  std::string help;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices = {};
};

using OptionSpecs = std::vector<OptionSpec>;

std::string version();

}  // namespace graphkeel
