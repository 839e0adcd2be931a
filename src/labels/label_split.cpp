#include "labels/label_split.hpp"

#include <algorithm>

#include "graph/hiding.hpp"

namespace graphkeel {

LabelSplit::LabelSplit(const KnownTargets& known, std::span<const Id> held, Index returned,
                       Index outputs, bool is_binary, std::uint64_t seed,
                       const LabelSplitConfig& config)
    : parts(parts_of(std::ssize(held), outputs)) {
  const Index featured = known.centred.cols();
  const Index count = std::ssize(held);
  Random random(seed, "label stage");
  nodes = sample(known.nodes, std::min(config.max_rows, config.max_cells / featured), random);
  trainable = std::ssize(nodes);
  nodes.insert(nodes.end(), held.begin(), held.end());
  tune = all_ids(std::ssize(nodes), static_cast<Id>(trainable));

  // Of a rare class, what counts is how many of the tune rows have it.
  const Index usual = std::min((trainable + returned) / 5, LabelSplitConfig::max_tune(outputs));
  const double worth =
      is_binary ? std::min({4.0 * known.prior[0], 4.0 * (1 - known.prior[0]), 1.0}) : 1;
  const bool folded = worth * static_cast<double>(std::max(usual, count)) < config.min_tune_rows &&
                      (trainable + returned) * featured <= config.max_folded_cells;
  if (folded) {
    // A refit takes the time of one fold.
    const Index fold_count = config.folds - (returned > 0 ? 1 : 0);
    folds.resize(fold_count, {{}, tune});
    for (Id row = 0; row < trainable; ++row) {
      const Index own = known.fold_of(nodes[row]) % fold_count;
      for (Index f = 0; f < fold_count; ++f)
        (f == own ? folds[f].watched : folds[f].trained).push_back(row);
      tune.push_back(row);
    }
  } else {
    // A split's own nodes tune alone if they are enough. Otherwise the first rows do too.
    const Index taken =
        returned == 0 && 4 * count >= usual ? 0 : std::max<Index>(usual - returned, 0);
    for (Id row = 0; row < taken; ++row) tune.push_back(row);
    folds = {{all_ids(trainable, static_cast<Id>(taken)), tune}};
  }
  if (returned > 0 || (!folded && std::ssize(tune) > count)) refit = all_ids(trainable + returned);
}

CrossFit parts_of(Index held, Index outputs) {
  constexpr Index kMaxCells = 40000;  // of all views together
  if (held == 0) return {};
  return {held, std::clamp<Index>(kMaxCells / (held * outputs), held < 1000 ? 3 : 2, 5)};
}

}  // namespace graphkeel
