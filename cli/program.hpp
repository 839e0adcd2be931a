#pragma once

#include <string>
#include <vector>

namespace graphkeel::cli {

/// Runs the command on the words after its name, and returns the exit status. It takes over the
/// process's signals.
int exit_status(std::vector<std::string> words);

}  // namespace graphkeel::cli
