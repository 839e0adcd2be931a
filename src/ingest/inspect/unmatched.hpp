// Ids that were probably meant to match and do not.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/names.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {

/// The inputs that name a node, as bits.
enum Mention : std::uint8_t {
  kInLinks = 1,
  kInAttributes = 2,
  kInLabels = 4,
  kInSplit = 8,
  kInNodes = 16
};

/// "'Bob' and 'bob' differ only in ...", or nothing if no two names are so alike.
std::string near_twins(const Names& names);

/// Warns of nodes that only one input names, and of ids that nearly match.
void note_unmatched(const Names& nodes, std::span<const std::uint8_t> mentions,
                    ReadReport& reading);

}  // namespace graphkeel
