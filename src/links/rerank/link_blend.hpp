// How the scores of the first stage, the network and the ranking vectors become one.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "core/tensors.hpp"
#include "graph/rows.hpp"

namespace graphkeel {

/// Which of the hidden links a fit may read.
using LinkFilter = std::function<bool(Pair)>;

/// What the members say of a pair. One that a model lacks says 0.
struct BlendInputs {
  float first = 0;  ///< the first stage
  float network = 0;
  bool cold = false;        ///< an end has no link, so only the first stage knows it
  float feature = 0;        ///< the network's best single feature, as a logarithm
  float plain_feature = 0;  ///< and as it is, which suits one that is near a probability
  // Of the ranking vectors, which leave the ends' popularity to the blend.
  float affinity = 0;
  float source_popularity = 0;
  float target_popularity = 0;
  float high_popularity =
      0;  ///< the target's, where it is above the usual, which has its own slope
  /// Whether the source, and the target, has neither links nor attributes.
  std::array<bool, 2> newcomers = {};
};

struct LinkBlendConfig {
  bool may_hinge = false;
  /// The share by which a hinge may raise the loss. That loss hardly sees the unlikely pairs, which
  /// a hinge is for.
  double hinge_cost = 0.05;
  /// Whether the weights are fitted on the shortlists' rows alone. No line suits both those and the
  /// many unlikely ones, and users read the best.
  bool on_shortlists = false;
  bool with_network = true;
  /// The links that a graph lacks are among the network's negatives. Where they are not missing at
  /// random, it learns to tell them from hidden links, and no fold shows that. So the blend moves
  /// towards one without the network, as far as costs at most this share of its discounted gain.
  double simpler_cost = 0;
  bool simple_has_first = true;  ///< whether a blend without the network has the first stage
  /// Without the network, vectors suffice if their first `proposed` hold this share of the gain.
  double proposed_share = 0.9;
  double proposed = 75;
  bool with_cold_offset = true;
  /// Whether the first stage has learned from pairs with a newcomer. If not, it may say anything of
  /// one, so such a pair stays below the score of a usual answer.
  bool knows_newcomers = true;
  Index max_positives = 4;        ///< of a query
  double threshold_share = 0.25;  ///< of the positives lie below a threshold
  double l2 = 10;
};

/// A weighted sum of how far each score is above its threshold. A hinged blend counts only the
/// first stage below the thresholds, since the embedding best orders the pairs that no short walk
/// joins; it must not where that stage is blind to direction or time, or is far weaker than another
/// member. A cold pair has the first stage's score, plus an offset.
class LinkBlend {
 public:
  LinkBlend() = default;
  explicit LinkBlend(const Tensors& saved);
  Tensors tensors() const;

  /// A Stack on the positives that pass `tunes`. `inputs` are those of pairs_of(queries). The best
  /// feature is its baseline, so the blend never does worse on those than that feature alone.
  static LinkBlend fit(std::span<const Rows> queries, std::span<const BlendInputs> inputs,
                       const LinkFilter& tunes, const LinkBlendConfig& config);

  /// Empty, or one for each end. With them, a pair with a newcomer scores by the network alone,
  /// plus the larger of the offsets that apply.
  void set_newcomer_offsets(Array<float> offsets) { newcomer_offsets_ = std::move(offsets); }

  bool hinged() const { return hinged_; }
  /// Whether it does for a pair that is not cold.
  bool uses_first_stage() const;
  /// Whether that stage has more than a small part beside the network.
  bool leans_on_first_stage() const;
  bool uses_network() const;
  bool uses_ranking_vectors() const;
  /// Whether those alone propose nearly all the links that it ranks high.
  bool vectors_suffice() const { return vectors_suffice_; }
  float of(const BlendInputs& inputs) const;

 private:
  class Cases;

  static constexpr std::size_t kScores = 8;
  using Terms = std::array<float, kScores + 1>;  // each score, and then being cold

  /// The score is base_of() plus the weighted terms.
  Terms terms_of(const BlendInputs& inputs) const;
  float base_of(const BlendInputs& inputs) const;

  bool hinged_ = false;
  bool vectors_suffice_ = false;
  std::array<float, kScores> thresholds_ = {};
  Terms weights_ = {0.3F, 0.8F};
  Array<float> newcomer_offsets_;
  std::optional<float> newcomer_ceiling_;
};

}  // namespace graphkeel
