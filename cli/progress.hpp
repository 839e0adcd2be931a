#pragma once

#include <functional>
#include <string>

#include "core/context.hpp"
#include "graphkeel/monitor.hpp"

namespace graphkeel::cli {

/// Shows progress and notes to a person. The command and the Python package share it.
class ProgressDisplay {
 public:
  using Write = std::function<void(const std::string&)>;

  /// A bar `columns` wide that redraws itself or, with 0 columns, a plain line now and then.
  ProgressDisplay(Write write, int columns) : write_(std::move(write)), columns_(columns) {}

  void show(const Progress& progress);
  void note(const std::string& text);
  /// Takes the bar away, so that other output can follow.
  void clear();

 private:
  std::string time_left(const Progress& progress) const;

  Write write_;
  int columns_;
  Stopwatch since_shown_;
  Progress first_;  // of this stage; a resumed fit does not start at 0
  std::size_t drawn_ = 0;
};

}  // namespace graphkeel::cli
