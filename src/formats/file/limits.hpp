// What an input may hold at most. docs/formats.md states the same figures.
#pragma once

#include <string>
#include <string_view>

#include "core/types.hpp"

namespace graphkeel {

constexpr Index kMaxIds = 1'000'000'000;    // nodes, attributes or labels
constexpr Index kMaxRows = 2'000'000'000;   // of one input, and so links
constexpr Index kMaxColumns = 1'000'000;    // of a table
constexpr Index kMaxFieldBytes = 16 << 20;  // of one cell
constexpr Index kMaxNameBytes = 4096;       // of a column, which each of its categories repeats
constexpr Index kMaxNesting = 100;          // of XML, JSON and GML
constexpr Index kMaxNodeTypes = 250;
constexpr Index kMaxRelations = 2000;

/// What `packed` compressed bytes may unpack to. Real data shrinks about tenfold.
constexpr Index max_unpacked(Index packed) { return (Index{64} << 20) + 200 * packed; }

/// The rows or columns that a sparse matrix may declare: each costs memory but no room in the file.
constexpr Index max_extent(Index entries) { return 100'000 + 100 * entries; }

/// The cells of a table whose file holds only the filled ones, each of which is visited.
constexpr Index max_cells(Index entries) { return 10'000'000 + 1000 * entries; }

/// Refuses to go on if `what` needs more bytes than the process may use.
void require_memory(double bytes, std::string_view what);
/// The same for large arrays, which under a cap may be in scratch files.
void require_room(double bytes, std::string_view what);

/// Counts the text that a file's table would have as CSV. A few bytes can stand for very much: a
/// shared string, a default, a run of equal values. Copies count apart.
class ExpansionLimit {
 public:
  ExpansionLimit(std::string name, Index file_bytes)
      : name_(std::move(name)), file_bytes_(file_bytes) {}

  /// Of the file.
  const std::string& name() const { return name_; }
  /// Throws, naming the limit, once the sum passes it.
  void add(Index bytes);

 private:
  std::string name_;
  Index file_bytes_;
  Index held_ = 0;
  Index next_check_ = 1 << 20;
};

}  // namespace graphkeel
