#pragma once

#include <string>

namespace graphkeel {

/// How a column of times was read.
struct TimeFormat {
  bool calendar = false;   // then times are seconds since 1970 in UTC, else the numbers as given
  std::string unit;        // of Unix times
  std::string date_order;  // empty unless it was given or the dates needed one
};

}  // namespace graphkeel
