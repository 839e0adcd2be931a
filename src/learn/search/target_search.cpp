#include "learn/search/target_search.hpp"

#include <algorithm>

namespace graphkeel {

const IvfIndex& IndexedTargets::index(const Context& context) const {
  return index_.get([&] {
    return IvfIndex(factors_, targets_, askers_, IvfIndex::kKeptDepth, context, {.kept = true});
  });
}

TargetSearch::TargetSearch(const IndexedTargets& all, std::function<bool(Id)> allows,
                           std::span<const Id> queries, Index depth, const Context& context,
                           const IvfConfig& config)
    : context_(context) {
  std::span<const Id> targets = all.targets();
  const Index allowed = allows ? std::ranges::count_if(targets, allows) : std::ssize(targets);
  const bool filters = allowed < std::ssize(targets);
  if (config.kept && (!filters || allowed > IvfConfig().max_exact_targets)) {
    index_ = &all.index(context);
    if (filters) {
      share_ = static_cast<double>(allowed) / static_cast<double>(targets.size());
      allows_ = std::move(allows);
    }
  } else {
    Array<Id> some;
    if (filters) std::ranges::copy_if(targets, std::back_inserter(some), allows);
    own_ = std::make_unique<const IvfIndex>(all.factors(), filters ? some : targets,
                                            config.kept ? std::span<const Id>() : queries, depth,
                                            context, config);
    index_ = own_.get();
  }
  probes_ = index_->probes(depth, config);
}

}  // namespace graphkeel
