// The labelled questions that a forecast learns from, and which of them validate it.
#pragma once

#include "forecast/features/timeline.hpp"
#include "forecast/stack/fit_stack.hpp"

namespace graphkeel {

/// In the order of their times. Links without times are in the order of their folds.
struct Examples {
  Index size() const { return std::ssize(labels); }
  Examples at(std::span<const Id> places) const;

  Questions questions;
  Array<float> labels;
  Array<Id> sources = {};  ///< of links without times: each one's place in Database::labels()
  Array<Id> folds = {};    ///< likewise
  Names classes = {};      ///< none for a quantity
};

struct CutOffConfig {
  Index enough_rows = 100'000;  ///< with fewer, a horizon has up to four cut-offs
  Index max_rows = 1'000'000;
  Index max_cut_offs = 400;
};

/// The given labels, or those that the rule makes at cut-offs of its own choice. Throws InputError
/// if the horizon leaves no room for them.
Examples examples_of(Timelines& timelines, const CutOffConfig& config = {});

/// The nodes that are asked about at a time: those that exist and, if `with_history` or if the
/// labels say `active`, have had an event.
class Population {
 public:
  Population(Timelines& timelines, bool with_history);
  bool has(Id node, double time) const;
  Array<Id> at(double time) const;

 private:
  const Database& database_;
  bool with_history_;
  std::vector<const Timeline*> events_;
};

/// Validates on about the latest `share` of the examples, and trains on those that were known when
/// that period began. Throws InputError if there are too few of either.
RowSplit split_by_time(const Examples& examples, const Database& database, double share = 0.2);

/// How many of the examples were known at `time`.
Index known_at(const Examples& examples, double horizon, double time);

}  // namespace graphkeel
