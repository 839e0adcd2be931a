#pragma once

#include "graph/names.hpp"

namespace graphkeel {

/// Lets rows both tune a stack and be reported. The first `reported` tune rows, which are in random
/// order and which no member has seen, are dealt into parts. Every choice is made once for each
/// view: view p lacks part p, and answers for it. The last view has all rows, and is the model's.
struct CrossFit {
  Index views() const { return parts + 1; }
  Index part_of(Index row) const { return row % parts; }
  bool hides(Index view, Index row) const { return row < reported && part_of(row) == view; }

  /// Those of the first `count` rows that a view has.
  Array<Id> rows_of(Index view, Index count) const {
    Array<Id> rows = all_ids(count);
    std::erase_if(rows, [&](Id row) { return hides(view, row); });
    return rows;
  }

  Index reported = 0;
  Index parts = 0;  ///< 0 if none is reported
};

}  // namespace graphkeel
