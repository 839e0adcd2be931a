// How the first stage's score and the network's become one.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/tensors.hpp"

namespace graphkeel {

struct StageScores {
  float first = 0;
  float network = 0;
  bool cold = false;  ///< an end has no link, so the network knows nothing of it
};

/// A query's right answers, then a sample of its wrong ones.
struct MixExample {
  Index right = 0;
  std::vector<StageScores> scores;
  std::vector<double> counts;  ///< that each stands for
};

struct StageMixConfig {
  bool hinged = false;
  bool with_cold_offset = true;
  Index max_right = 4;            ///< answers of a query
  double threshold_share = 0.25;  ///< of the right answers lie below a threshold
  double l2 = 10;
};

/// A weighted sum of how far each score is above its threshold. A mix that bends counts only the
/// first stage below the thresholds, since the embedding best orders the pairs that no short walk
/// joins; it must not where that stage is blind to direction or time. A cold pair has the first
/// stage's score, plus an offset.
class StageMix {
 public:
  StageMix() = default;
  explicit StageMix(const Tensors& saved);
  Tensors tensors() const;

  /// By a softmax over each example's candidates.
  static StageMix fit(std::span<const MixExample> examples, const StageMixConfig& config);

  bool hinged() const { return hinged_; }
  float of(StageScores scores) const;

 private:
  using Terms = std::array<float, 3>;  // the first stage, the network, and being cold

  /// The score is base_of() plus the weighted terms.
  Terms terms_of(StageScores scores) const;
  float base_of(StageScores scores) const;

  bool hinged_ = false;
  std::array<float, 2> thresholds_ = {};
  Terms weights_ = {0.3F, 0.8F, 0};
};

}  // namespace graphkeel
