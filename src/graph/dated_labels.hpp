#pragma once

#include <string>

#include "core/shared.hpp"
#include "graph/names.hpp"

namespace graphkeel {

/// Labels that belong to a row at a time: to a node, an event or a link. A node may have many.
/// Only the labels of links may lack times.
struct DatedLabels {
  bool of_links() const { return !link_column.empty(); }

  /// Of nodes or of events, or a column that names the nodes. Empty if the rule is to tell it.
  std::string type;
  /// Makes the labels from the events, as "no invoice" does. There are then no rows here.
  std::string rule = {};
  std::string link_column = {};  ///< that held them, if they belong to links
  double horizon = 0;            ///< a label is known this long after its time
  double active = 0;             ///< if above 0, a node needs an event within this span to be asked
  bool numbers = false;
  Names classes = {};

  // A label each, in the order of their times.
  SharedArray<Id> rows = {};
  SharedArray<double> times = {};
  SharedArray<float> values = {};  ///< the number, or the place among `classes`
};

}  // namespace graphkeel
