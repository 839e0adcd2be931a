// The record of how a graph was read, which GraphData::reading holds as JSON.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/types.hpp"
#include "formats/table/dates.hpp"

namespace graphkeel {

constexpr const char* kSchemaRole = "schema";

struct InputRecord {
  std::string role;
  std::string name;
  Index rows = 0;
  std::vector<std::string> decisions;
  std::vector<std::string> first_rows;  // not in the JSON, as a model must not hold test labels
};

/// rows = links + all the others.
struct LinkCounts {
  Index rows = 0;
  Index repeats = 0;
  Index self_loops = 0;
  Index kept_loops = 0;  ///< of those
  Index zero_weights = 0;
  Index dropped_negative = 0;
};

/// Where the links' columns were, counted from 0.
struct LinkLayout {
  std::vector<std::string> header;
  Index width = 0;  // 0 if it is not known
  Index source = 0;
  Index target = 1;
  Index weight = kNone;
  Index time = kNone;
};

struct ReadReport {
  std::vector<InputRecord> inputs;
  LinkCounts links;
  LinkLayout layout;
  TimeFormat time;
  std::map<std::string, std::string> options;  // those that differ from their defaults
  /// The attribute columns that were read as "list", or as dates: "day-first", "month-first" or,
  /// where their order never came up, "date".
  std::map<std::string, std::string> cells;
  /// For a column of text that several types have, what its words start with: "a.title" has
  /// "a+b.title".
  std::map<std::string, std::string> shared_texts;
  /// For each relation of a schema, the names of its columns of sources and of targets.
  std::map<std::string, std::array<std::string, 2>> ends;
  std::string labels_flag;  // the file that --labels gave beside a schema
  int tokenizer = 1;        // its version; the first saved none
  Index unmatched_ids = 0;
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;
};

std::string reading_to_json(const ReadReport& reading);

/// What is absent keeps its default. Throws InputError for anything else that is not as written.
ReadReport reading_from_json(const std::string& text);

}  // namespace graphkeel
