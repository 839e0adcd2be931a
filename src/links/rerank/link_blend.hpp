// How the first stage's score and the network's become one.
#pragma once

#include <array>
#include <functional>

#include "core/tensors.hpp"
#include "graph/rows.hpp"

namespace graphkeel {

/// Which of the hidden links a fit may read.
using LinkFilter = std::function<bool(Pair)>;

/// What the members say of a pair.
struct BlendInputs {
  float first = 0;  ///< the first stage
  float network = 0;
  bool cold = false;  ///< an end has no link, so the network knows nothing of it
};

struct LinkBlendConfig {
  bool hinged = false;
  bool with_cold_offset = true;
  Index max_positives = 4;        ///< of a query
  double threshold_share = 0.25;  ///< of the positives lie below a threshold
  double l2 = 10;
};

/// A weighted sum of how far each score is above its threshold. A hinged blend counts only the
/// first stage below the thresholds, since the embedding best orders the pairs that no short walk
/// joins; it must not where that stage is blind to direction or time. A cold pair has the first
/// stage's score, plus an offset.
class LinkBlend {
 public:
  LinkBlend() = default;
  explicit LinkBlend(const Tensors& saved);
  Tensors tensors() const;

  /// A Stack on the positives that pass `tunes`. `inputs` are those of pairs_of(queries).
  static LinkBlend fit(std::span<const Rows> queries, std::span<const BlendInputs> inputs,
                       const LinkFilter& tunes, const LinkBlendConfig& config);

  bool hinged() const { return hinged_; }
  float of(BlendInputs inputs) const;

 private:
  using Terms = std::array<float, 3>;  // the first stage, the network, and being cold

  /// The score is base_of() plus the weighted terms.
  Terms terms_of(BlendInputs inputs) const;
  float base_of(BlendInputs inputs) const;

  bool hinged_ = false;
  std::array<float, 2> thresholds_ = {};
  Terms weights_ = {0.3F, 0.8F, 0};
};

}  // namespace graphkeel
