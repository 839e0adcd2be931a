// Which features a forecast reads. They come in blocks, each of one kind and about one row.
#pragma once

#include "core/tensors.hpp"
#include "forecast/features/late_columns.hpp"
#include "forecast/features/row_values.hpp"
#include "forecast/features/tally.hpp"

namespace graphkeel {

struct FeatureBlockSpec {
  /// Saved in model files: never change what one computes, but add another.
  enum class Kind : std::uint8_t {
    own,       ///< the row's `values`, and its age
    calendar,  ///< the hour and the weekday of the question
    season,    ///< its day of the year
    tally,     ///< of the row's `stream`
    latest,    ///< the `inner` blocks of the row that `other` names in its latest event
    met,       ///< their means over its events, each as they were then
    partners,  ///< how many different rows `other` names in its events
    windows,   ///< what the labels' rule gives for the last few horizons
    // About two rows, `anchor` and `partner`, whose events are `stream` and its path `other`:
    pair,      ///< the tally of the events that have both
    triads,    ///< the nodes that both had an event with
    factors,   ///< a matrix factorisation of the first of `values`
    likeness,  ///< how alike they are in the columns that `values` names
  };

  Kind kind;
  KeyPath anchor = {};  ///< from the question to the row
  KeyPath partner = {};
  Stream stream = {};
  KeyPath other = {};
  TallyDetail detail = TallyDetail::full;
  double unit = 1;  ///< of the half-lives
  std::vector<ValueSpec> values = {};
  std::vector<FeatureBlockSpec> inner = {};
};

std::vector<TallyColumn> tally_columns(const FeatureBlockSpec& block);

/// Whether the `other` end of a block's events is of the kind that it is about, and has a
/// direction.
bool goes_both_ways(const Database& database, const FeatureBlockSpec& block);

struct FeaturePlan {
  /// Throws InputError unless `saved` is what tensors() gave.
  static FeaturePlan from(const Tensors& saved);
  Tensors tensors() const;

  std::vector<FeatureBlockSpec> blocks;
  /// The blocks from here on read the labels of a file, which may stop arriving.
  Index first_of_labels = 0;
  double end = 0;  ///< its scales and categories come from the rows before this time
};

struct FeaturePlanConfig {
  ValueLimits of_events = {.numbers = 24, .flags = 24, .with_signs = true};
  Index max_columns = 1500;        ///< the blocks that matter least are left out beyond it
  Index max_met_rows = 2'000'000;  ///< a stream with more has no `met` block
};

/// For labels whose times are `asked`, which ascend. No block reads the `late` columns.
FeaturePlan plan_features(Timelines& timelines, std::span<const double> asked,
                          const TableColumns& late, const FeaturePlanConfig& config);

}  // namespace graphkeel
