#include "labels/stage_rows.hpp"

#include <algorithm>

#include "graph/hiding.hpp"

namespace graphkeel {

StageRows::StageRows(const KnownTargets& known, bool is_binary, std::vector<Id> given,
                     std::span<const Id> preferred, std::uint64_t seed,
                     const StageRowConfig& config) {
  const Index outputs = known.centred.cols();
  Random random(seed, "label stage");
  nodes = sample(known.nodes, std::ssize(known.nodes), random);
  std::stable_partition(nodes.begin(), nodes.end(),
                        [&](Id node) { return std::ranges::binary_search(preferred, node); });
  trainable = std::min({std::ssize(nodes), config.max_rows, config.max_cells / outputs});
  nodes.resize(trainable);
  for (Id node : sample(std::move(given), config.max_held, random)) nodes.push_back(node);
  const std::vector<Id> given_rows = all_ids(std::ssize(nodes), static_cast<Id>(trainable));

  // Of a rare class, what counts is how many of the judges have it.
  const Index usual = std::min(trainable / 5, config.max_held);
  const double worth =
      is_binary ? std::min({4.0 * known.prior[0], 4.0 * (1 - known.prior[0]), 1.0}) : 1;
  const double judges = worth * static_cast<double>(std::max(usual, std::ssize(given_rows)));
  if (judges < config.min_validation_rows && trainable * outputs <= config.max_folded_cells) {
    folds.resize(config.folds, {{}, given_rows});
    for (Id row = 0; row < trainable; ++row) {
      const Index own = known.fold_of(nodes[row]) % config.folds;
      for (Index f = 0; f < config.folds; ++f)
        (f == own ? folds[f].watched : folds[f].trained).push_back(row);
    }
    held = all_ids(std::ssize(nodes));
    return;
  }
  // A split's own nodes judge if they are enough. Otherwise the first rows do too.
  const Index taken = 4 * std::ssize(given_rows) >= usual ? 0 : usual;
  held = all_ids(taken);
  held.insert(held.end(), given_rows.begin(), given_rows.end());
  folds = {{all_ids(trainable, static_cast<Id>(taken)), held}};
  if (taken > 0) refit = all_ids(trainable);
}

}  // namespace graphkeel
