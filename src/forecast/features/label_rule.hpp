// What `--predict` says: how a node's label follows from its events in a window.
#pragma once

#include "forecast/features/timeline.hpp"

namespace graphkeel {

/// VERB TYPE[.COLUMN] [as COLUMN] [where COLUMN=VALUE]
class LabelRule {
 public:
  /// The rule of the database's labels. Throws UsageError for a part that is not known.
  explicit LabelRule(Timelines& timelines);

  /// Otherwise the labels are the classes 0 and 1.
  bool gives_numbers() const { return verb_ != Verb::no && verb_ != Verb::any; }
  /// The streams that it counts.
  std::vector<Stream> streams() const;
  /// The rule in full, with the part that a node plays if it has several.
  const std::string& title() const { return title_; }

  /// From the node's events in [from, to). NaN for the mean of none.
  float label(Id node, double from, double to) const;

 private:
  enum class Verb : std::uint8_t { no, any, count, sum, mean };
  struct Part {
    Stream stream;
    const Timeline* events;
    Array<float> values;  // a row each, and NaN for one that does not count; or empty
  };

  Verb verb_;
  std::vector<Part> parts_;
  std::string title_;
};

}  // namespace graphkeel
