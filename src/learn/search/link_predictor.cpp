#include "learn/search/link_predictor.hpp"

#include <algorithm>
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

  std::vector<Ranking> shortlisted(std::span<const Id> sources) {
    if (follows_paths()) neighbours_ = &graph_.neighbours();
    std::vector<Ranking> best(sources.size());
    const FactorisedScore factors = predictor_.link_factors(config_.popularity, context_);
    for (Index type = 0; type < std::ssize(graph_.schema.node_types); ++type) {
      std::vector<Id> positions = all_ids(std::ssize(sources));
      std::vector<Id> targets = all_ids(graph_.size());
      std::erase_if(positions, [&](Id i) { return graph_.type_of(sources[i]) != type; });
      std::erase_if(targets, [&](Id node) {
        return !rule_.allows(node) ||
               !graph_.schema.joins(static_cast<NodeType>(type), graph_.type_of(node));
      });
      if (factors.weights.empty()) targets.clear();  // only the paths propose
      if (positions.empty() || (targets.empty() && !follows_paths())) continue;
      const std::vector<Id> asked = picked(sources, positions);
      // A node's own links are among its best, and are passed over.
      const Index depth = count_ + std::min(count_, known_.size() / graph_.size());
      const IvfIndex index(factors, targets, asked, depth, context_, config_.index);
      rerank(sources, picked(positions, index.order_of(asked)), index, best);
    }
    return best;
  }

 private:
  bool follows_paths() const { return !config_.index_alone && predictor_.reads_paths(); }
  Index listed() const {
    return config_.index_alone ? count_ : (follows_paths() ? config_.shortlist : 0) + 2 * count_;
  }

  void rerank(std::span<const Id> sources, std::span<const Id> positions, const IvfIndex& index,
              std::vector<Ranking>& best) const {
    constexpr Index kBatchPairs = 1 << 22;

    const Stopwatch clock;
    const Index batch = chunk_count(kBatchPairs, 2 * listed());
    for (Index first = 0; first < std::ssize(positions); first += batch) {
      const auto part = positions.subspan(first, std::min(batch, std::ssize(positions) - first));
      const std::vector<Id> asked = picked(sources, part);
      std::vector<Index> counts;
      for (Id source : asked) counts.push_back(listed() + known_.count(source) + 1);
      std::vector<Ranking> near = index.search(asked, counts);
      context_.for_each(std::ssize(asked), 64, [&](Index i) {
        std::erase_if(near[i], [&](Scored found) { return !is_new(asked[i], found.id); });
        near[i].resize(std::min(std::ssize(near[i]), listed()));
        if (config_.index_alone) best[part[i]] = near[i];
      });
      if (config_.index_alone) continue;
      std::vector<std::vector<Id>> lists(asked.size());
      context_.for_each(std::ssize(asked), 64,
                        [&](Index i) { lists[i] = shortlist(asked[i], near[i]); });

      std::vector<Pair> pairs;
      std::vector<std::size_t> starts;
      for (std::size_t i = 0; i < asked.size(); ++i) {
        starts.push_back(pairs.size());
        for (Id target : lists[i]) pairs.push_back({asked[i], target});
      }
      const std::vector<float> scores = predictor_.link_scores(pairs, config_.popularity, context_);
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

  std::vector<Id> shortlist(Id source, const Ranking& near) const {
    std::vector<Id> list;
    for (const Scored& found : near) list.push_back(found.id);
    if (!follows_paths()) return list;
    std::ranges::copy_if(neighbours_->row(source), std::back_inserter(list),
                         [&](Id other) { return rule_.allows(other) && is_new(source, other); });
    std::ranges::copy(two_hop(source), std::back_inserter(list));
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    return list;
  }

  /// The unlinked nodes with the highest resource-allocation index.
  std::vector<Id> two_hop(Id source) const {
    if (graph_.bipartite()) return {};
    thread_local std::vector<float> shares;  // all zero between calls
    shares.resize(std::max<std::size_t>(shares.size(), graph_.size()));
    std::vector<Id> reached;
    for (Id middle : neighbours_->row(source)) {
      if (neighbours_->count(middle) > config_.max_hub_degree) continue;
      for (Id target : neighbours_->row(middle)) {
        if (shares[target] == 0) reached.push_back(target);
        shares[target] += 1 / static_cast<float>(neighbours_->count(middle));
      }
    }
    for (Id linked : neighbours_->row(source)) shares[linked] = 0;
    shares[source] = 0;
    std::vector<float> scores;
    for (Id target : reached) {
      const float share = std::exchange(shares[target], 0);
      scores.push_back(
          share > 0 && rule_.allows(target) && graph_.may_link(source, target) ? share : kExcluded);
    }
    std::vector<Id> strongest;
    for (const Scored& found : best_of(scores, listed())) strongest.push_back(reached[found.id]);
    return strongest;
  }

  const LinkPredictor& predictor_;
  const GraphView& graph_;
  const Csr& known_;
  const Csr* neighbours_ = nullptr;  // if it follows paths
  const Eligibility& rule_;
  Index count_;
  const LinkSearchConfig& config_;
  const Context& context_;
};

}  // namespace

std::vector<Ranking> LinkPredictor::best_links(std::span<const Id> anchors, Index count,
                                               const Eligibility& rule,
                                               const LinkSearchConfig& config,
                                               const Context& context) const {
  LinkSearch search(*this, rule, count, config, context);
  const bool exact = std::ssize(anchors) * rule.known.rows() <= config.max_exact_pairs;
  return exact ? search.exact(anchors) : search.shortlisted(anchors);
}

}  // namespace graphkeel
