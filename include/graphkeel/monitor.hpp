#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace graphkeel {

struct Progress {
  std::string stage;
  std::int64_t done = 0;
  std::int64_t total = 0;                ///< an estimate while training decides when to stop
  double seconds = 0;                    ///< since the stage began
  std::map<std::string, double> scores;  ///< the latest validation scores, if any
};

/// Hooks into long work. Each may be empty, and each is called on the caller's thread.
struct Monitor {
  std::function<void(const Progress&)> on_progress;
  std::function<void(const std::string&)> on_note;  ///< remarks for a person
  std::function<bool()> cancelled;                  ///< true ends the work with `Cancelled`
  /// Without it, warnings go to `on_note`, or else to standard error.
  std::function<void(const std::string&)> on_warning = {};
};

}  // namespace graphkeel
