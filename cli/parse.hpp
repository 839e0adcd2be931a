#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace graphkeel::cli {

struct Parsed {
  const Command* command = nullptr;  ///< null when `reply` is all that was asked for
  std::string reply;                 ///< help, or the version
  std::string operand;
  std::vector<std::string> more_operands;
  Options typed;
};

/// Reads the words after the program's name. Throws UsageError.
Parsed parse(std::vector<std::string> words, const std::vector<Command>& commands);

}  // namespace graphkeel::cli
