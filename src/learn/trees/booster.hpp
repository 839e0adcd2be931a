// Gradient boosting, by XGBoost's C API.
#pragma once

#include <memory>

#include "learn/trees/forest.hpp"

namespace graphkeel {

struct BoostConfig {
  int depth = 4;
  int trees_per_round = 1;  ///< each on its own sample, and averaged
  int bins = 64;
  Index max_exact_cells = 0;  ///< data this small is not binned: every split is tried
  double rate = 0.1;
  double l2 = 5;               ///< on the leaves' values
  double min_leaf_weight = 1;  ///< the sum of its rows' second derivatives
  double row_share = 0.7;      ///< of each tree
  double column_share = 0.3;   ///< likewise
};

struct BoostData {
  ConstView rows;  ///< NaN where a value is unknown
  std::span<const float> targets;
  std::span<const float> weights;  ///< empty if all are 1
  bool logistic = false;           ///< else the loss is the squared error
  float base = 0;                  ///< the margin before the first tree
};

/// It runs on the thread that made it and starts no other: OpenMP's threads would not survive a
/// fork, and would sum in an order that depends on their number. Run several side by side.
class Booster {
 public:
  /// Copies the data. `watched` are rows that it is not trained on.
  Booster(const BoostData& data, ConstView watched, const BoostConfig& config, std::uint32_t seed);

  void grow(int rounds);

  /// Of the watched rows, under all trees so far.
  Array<float> watched_margins() const;

  /// Those of the first rounds. Column j of the data becomes feature `features[j]`.
  Forest forest(int rounds, std::span<const Id> features) const;

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;
  Handle matrix_of(ConstView rows) const;

  float base_;
  Array<bool> flags_;  // the columns whose zeros XGBoost is given as missing; or empty
  Handle training_;
  Handle watched_;
  Handle booster_;
  int rounds_ = 0;
};

}  // namespace graphkeel
