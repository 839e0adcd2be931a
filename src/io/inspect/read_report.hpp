// The record of how a graph was read, which GraphData::reading holds as JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace graphkeel {

struct InputRecord {
  std::string role;
  std::string name;
  Index rows = 0;
  std::vector<std::string> decisions;
};

/// rows = links + all the others.
struct LinkCounts {
  Index rows = 0;
  Index repeats = 0;
  Index self_loops = 0;
  Index zero_weights = 0;
  Index dropped_negative = 0;
};

struct ReadReport {
  std::vector<InputRecord> inputs;
  LinkCounts links;
  std::map<std::string, std::string> options;  // those that differ from their defaults
  Index unmatched_ids = 0;
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;
};

std::string reading_to_json(const ReadReport& reading);

/// What is absent keeps its default. Throws InputError for anything else that is not as written.
ReadReport reading_from_json(const std::string& text);

}  // namespace graphkeel
