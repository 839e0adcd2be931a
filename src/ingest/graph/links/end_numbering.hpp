// From the ids at the ends of links to the numbers of their nodes, in bulk.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// Gathers the ends of links, so that the pool can look many up at once.
class EndQueue {
 public:
  EndQueue(IdPool& nodes, std::vector<Pair>& ends) : nodes_(nodes), ends_(ends) {}

  /// A source, then its target.
  void push(std::string_view prefix, std::string_view id) {
    const std::size_t begin = stops_[count_];
    const std::size_t end = stops_[++count_] = begin + prefix.size() + id.size();
    if (end > text_.size()) text_.resize(2 * end);
    std::copy(id.begin(), id.end(), std::copy(prefix.begin(), prefix.end(), text_.data() + begin));
    if (count_ == kLength) flush();
  }

  void flush();

 private:
  static constexpr std::size_t kLength = 256;

  IdPool& nodes_;
  std::vector<Pair>& ends_;
  std::string text_;
  std::array<std::size_t, kLength + 1> stops_ = {};
  std::size_t count_ = 0;
  std::vector<Id> added_;
};

/// Numbers whole columns at once, where the table stores them so. Returns false, and changes
/// nothing, where it does not.
bool number_stored_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                        std::vector<Pair>& ends);

}  // namespace graphkeel
