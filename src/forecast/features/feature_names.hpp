// What each feature is, in words.
#pragma once

#include "forecast/features/feature_plan.hpp"

namespace graphkeel {

struct FeatureName {
  std::string title;        ///< "days since the last invoice"
  std::string family;       ///< features that say much the same have one, and give one reason
  bool is_simple = false;   ///< recency, frequency or money, which a backtest compares with
  bool is_plain = true;     ///< it has no half-life, and is easy to read
  bool is_undated = false;  ///< a column of a node or of the asked event, taken to be known already
  bool is_flag = false;     ///< whether a row has a category or a word
  bool is_amount = false;   ///< a count or a span of time, which is never negative
};

/// The seconds in which a block's spans of time are given: a day, an hour or a minute. Otherwise 1.
double clock_of(const Database& database, const FeatureBlockSpec& block);

/// For each column of these blocks, whose anchors start from `table`, or else from the subject.
std::vector<FeatureName> feature_names(const Database& database,
                                       std::span<const FeatureBlockSpec> blocks,
                                       const DataTable* table = nullptr);

/// The horizons that a block of `windows` looks back over.
constexpr int kPastWindows = 3;

}  // namespace graphkeel
