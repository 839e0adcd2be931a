#include "learn/search/link_predictor.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/permutation.hpp"
#include "learn/search/candidates.hpp"

namespace graphkeel {
namespace {

class LinkSearch {
 public:
  LinkSearch(const LinkPredictor& predictor, const Eligibility& rule, Index count,
             const LinkSearchConfig& config, const Context& context)
      : predictor_(predictor),
        graph_(predictor.graph()),
        indexed_(graph_.base().size()),
        known_(rule.known),
        rule_(rule),
        count_(std::min<Index>(count, graph_.size())),
        config_(config),
        context_(context) {}

  std::vector<Ranking> exact(std::span<const Id> sources) const {
    std::vector<Ranking> best(sources.size());
    const auto scorer = [&](std::span<const Id> block, View scores) {
      predictor_.link_rows(block, config_.popularity, scores, context_);
    };
    for_score_rows(sources, graph_.size(), scorer, context_, [&](Index i, std::span<float> scores) {
      exclude_others(rule_.allowed, scores);
      exclude_known(graph_, known_, sources[i], scores);
      best[i] = best_of(scores, count_);
    });
    return best;
  }

  std::vector<Ranking> shortlisted(std::span<const Id> sources) const {
    std::vector<Ranking> best(sources.size());
    const LinkPredictor& base = predictor_.base();
    const std::shared_ptr<const LinkIndex> index =
        config_.index.kept
            ? base.kept_index(config_.popularity, context_)
            : std::make_shared<const LinkIndex>(base.link_factors(config_.popularity, context_),
                                                config_.popularity, base.graph());
    for (Index type = 0; type < std::ssize(index->by_type); ++type) {
      Array<Id> old = all_ids(std::ssize(sources));
      std::erase_if(old, [&](Id i) { return graph_.type_of(sources[i]) != type; });
      if (old.empty()) continue;
      const auto is_old = [&](Id i) { return sources[i] < indexed_; };
      const auto first_new = std::stable_partition(old.begin(), old.end(), is_old);
      const Array<Id> fresh(first_new, old.end());
      old.erase(first_new, old.end());
      const Array<Id> asked = picked(sources, old);
      // A node's own links are among its best, and are passed over.
      const Index depth = count_ + std::min(count_, known_.base().size() / indexed_);
      const TargetSearch search(index->by_type[type], rule_.filter(), asked, depth, context_,
                                config_.index);
      rerank(sources, picked(old, search.order_of(asked)), search, index->factors.rows(), 0, best);
      if (fresh.empty()) continue;
      rerank(sources, fresh, search, predictor_.new_factors(config_.popularity, context_), indexed_,
             best);
    }
    return best;
  }

 private:
  bool follows_paths() const { return !config_.index_alone && predictor_.reads_paths(); }
  Index listed() const {
    return config_.index_alone ? count_ : (follows_paths() ? config_.shortlist : 0) + 2 * count_;
  }

  /// `vectors` has the factors of the nodes from `first_node` on.
  void rerank(std::span<const Id> sources, std::span<const Id> positions,
              const TargetSearch& search, const ColumnBlocks& vectors, Id first_node,
              std::vector<Ranking>& best) const {
    const Stopwatch clock;
    const Index batch = lists_at_once(2 * listed(), graph_.size());
    for (Index first = 0; first < std::ssize(positions); first += batch) {
      const auto part = positions.subspan(first, std::min(batch, std::ssize(positions) - first));
      const Array<Id> asked = picked(sources, part);
      Array<Index> counts;
      Array<Id> rows;
      for (Id source : asked) {
        counts.push_back(listed() + known_.count(source) + 1);
        rows.push_back(source - first_node);
      }
      std::vector<Ranking> near = search.best(vectors, rows, counts);
      context_.for_each(std::ssize(asked), 64, [&](Index i) {
        if (i + 4 < std::ssize(asked)) __builtin_prefetch(known_.row(asked[i + 4]).data());
        keep_new(asked[i], near[i]);
        if (config_.index_alone) best[part[i]] = near[i];
      });
      if (config_.index_alone) continue;
      std::vector<Array<Id>> lists(asked.size());
      context_.for_each(std::ssize(asked), 64,
                        [&](Index i) { lists[i] = shortlist(asked[i], near[i]); });

      Array<std::size_t> starts = {0};
      for (const Array<Id>& list : lists) starts.push_back(starts.back() + list.size());
      Array<Pair> pairs(starts.back());
      context_.for_each(std::ssize(asked), 256, [&](Index i) {
        for (std::size_t at = starts[i]; Id target : lists[i]) pairs[at++] = {asked[i], target};
      });
      const Array<float> scores = predictor_.link_scores(pairs, config_.popularity, context_);
      context_.for_each(std::ssize(asked), 256, [&](Index i) {
        TopK top(count_);
        top.offer_all(lists[i].data(), std::span(scores).subspan(starts[i], lists[i].size()));
        best[part[i]] = std::move(top).ranking();
      });
      context_.report(
          {"ranking", first + std::ssize(part), std::ssize(positions), clock.seconds()});
    }
  }

  bool is_new(Id source, Id target) const {
    return target != source && !known_.has({source, target});
  }

  /// Keeps the first listed() of those that are.
  void keep_new(Id source, Ranking& near) const {
    constexpr Index kFewToCount = 64;  // which is quicker than a search that branches
    const std::span<const Id> known = known_.row(source);
    const Index most = listed();
    Index kept = 0;
    for (auto next = near.begin(); next != near.end() && kept < most; ++next) {
      const bool is_known = std::ssize(known) <= kFewToCount
                                ? std::ranges::count(known, next->id) > 0
                                : std::ranges::binary_search(known, next->id);
      near[kept] = *next;
      kept += is_known || next->id == source ? 0 : 1;
    }
    near.resize(kept);
  }

  Array<Id> shortlist(Id source, const Ranking& near) const {
    Array<Id> list = ids_of(near);
    for (Id other = indexed_; other < graph_.size(); ++other) {
      if (rule_.accepts(graph_, source, other)) list.push_back(other);
    }
    if (!follows_paths()) return list;
    std::ranges::copy_if(graph_.neighbour_rows().row(source), std::back_inserter(list),
                         [&](Id other) { return rule_.allows(other) && is_new(source, other); });
    std::ranges::copy(two_hop(source), std::back_inserter(list));
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    return list;
  }

  /// The unlinked nodes with the highest resource-allocation index.
  Array<Id> two_hop(Id source) const {
    if (graph_.bipartite()) return {};
    const PatchedRows neighbours = graph_.neighbour_rows();
    thread_local std::vector<float> shares;  // all zero between calls
    shares.resize(std::max<std::size_t>(shares.size(), graph_.size()));
    Array<Id> reached;
    for (Id middle : neighbours.row(source)) {
      const std::span<const Id> targets = neighbours.row(middle);
      if (std::ssize(targets) > config_.max_hub_degree) continue;
      const float share = 1 / static_cast<float>(targets.size());
      std::size_t count = reached.size();
      reached.resize(count + targets.size());
      for (float* sums = shares.data(); Id target : targets) {  // without a coin-toss branch
        reached[count] = target;
        count += std::bit_cast<std::uint32_t>(sums[target]) == 0 ? 1 : 0;
        sums[target] += share;
      }
      reached.resize(count);
    }
    for (Id linked : neighbours.row(source)) shares[linked] = 0;
    shares[source] = 0;
    Array<float> scores;
    for (Id target : reached) {
      const float share = std::exchange(shares[target], 0);
      scores.push_back(
          share > 0 && rule_.allows(target) && graph_.may_link(source, target) ? share : kExcluded);
    }
    Array<Id> strongest;
    for (const Scored& found : best_of(scores, listed())) strongest.push_back(reached[found.id]);
    return strongest;
  }

  const LinkPredictor& predictor_;
  const GraphView& graph_;
  Id indexed_;  // the nodes from here on are an overlay's
  PatchedRows known_;
  const Eligibility& rule_;
  Index count_;
  const LinkSearchConfig& config_;
  const Context& context_;
};

}  // namespace

LinkIndex::LinkIndex(FactorisedScore scored, float at_popularity, const GraphData& graph)
    : factors(std::move(scored)), popularity(at_popularity) {
  for (Array<Id>& askers : nodes_by_type(graph)) {
    // Without factors, only the paths propose.
    Array<Id> targets = all_ids(factors.weights.empty() ? 0 : graph.size());
    std::erase_if(targets, [&, type = static_cast<NodeType>(by_type.size())](Id node) {
      return !graph.schema.joins(type, graph.type_of(node));
    });
    by_type.emplace_back(factors, std::move(targets), std::move(askers));
  }
}

std::shared_ptr<const LinkIndex> LinkPredictor::kept_index(float popularity,
                                                           const Context& context) const {
  const auto make = [&] {
    return std::make_shared<const LinkIndex>(link_factors(popularity, context), popularity,
                                             graph());
  };
  if (popularity == 1) return usual_index_.get(make);
  const std::scoped_lock lock(other_mutex_);
  if (!other_index_ || other_index_->popularity != popularity) other_index_ = make();
  return other_index_;
}

std::vector<Ranking> LinkPredictor::best_links(std::span<const Id> anchors, Index count,
                                               const Eligibility& rule,
                                               const LinkSearchConfig& config,
                                               const Context& context) const {
  const LinkSearch search(*this, rule, count, config, context);
  const Index nodes = graph().base().size();
  const bool exact =
      (config.index.kept ? nodes : std::ssize(anchors)) * nodes <= config.max_exact_pairs;
  return exact ? search.exact(anchors) : search.shortlisted(anchors);
}

}  // namespace graphkeel
