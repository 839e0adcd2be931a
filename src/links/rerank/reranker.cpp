#include "links/rerank/reranker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/largeness.hpp"
#include "core/permutation.hpp"
#include "links/candidates/shortlist.hpp"

namespace graphkeel {
namespace {

constexpr Index kCachedPairs = 1 << 13;  // whose features are held at a time

/// What the network's log rate owes to popularity. By chance alone a pair's rate follows the
/// product of its degrees; the power makes up for the 1 that is added to each.
float log_popularity(const HistoryFeatures& features, Pair pair) {
  constexpr float kPower = 1.25F;
  const GraphView& graph = features.graph().base();
  const LinkHistory& history = features.history();
  const float usual = 1 + static_cast<float>(graph.neighbours().size()) /
                              static_cast<float>(graph.size() * (graph.directed() ? 2 : 1));
  const auto [source, target] = features.oriented(pair);
  return kPower * std::log((1 + history.of(source).out.links) * (1 + history.of(target).in.links) /
                           (usual * usual));
}

}  // namespace

Array<BlendInputs> PreparedMembers::scores(const RankingNetwork& network,
                                           std::span<const Pair> pairs, View values,
                                           float popularity, const Context& context) const {
  constexpr float kMostPlain = 100;  // fifty times its median, past which a heavy tail would decide
  const Id best = network.best_feature;
  Array<BlendInputs> inputs(pairs.size());
  for (Index p = 0; p < values.rows && best != kNone; ++p)
    inputs[p].plain_feature =
        std::clamp(values(p, best) * network.gains[best], -kMostPlain, kMostPlain);
  const Array<float> own = network.scores(values, context);
  context.for_each(std::ssize(pairs), 1024, [&](Index p) {
    const float shift =
        popularity == 1 ? 0 : (popularity - 1) * log_popularity(*features, pairs[p]);
    inputs[p].network = own[p] + shift;
    const Pair link = features->oriented(pairs[p]);
    const auto is_cold = [&](Id end) { return features->history().neighbours().count(end) == 0; };
    const auto is_newcomer = [&](Id end) {
      return is_cold(end) && !features->graph().describes(end);
    };
    inputs[p].cold = is_cold(link.first) || is_cold(link.second);
    inputs[p].newcomers = {is_newcomer(link.first), is_newcomer(link.second)};
    inputs[p].feature = best == kNone ? 0 : values(p, best) + shift;
    if (shift != 0) inputs[p].plain_feature *= std::exp(shift);
  });
  if (ranking) ranking->describe(pairs, popularity, inputs, context);
  return inputs;
}

Reranker::Reranker(GraphPtr graph, std::shared_ptr<const LinkPredictor> first_stage,
                   const Tensors& saved, PreparedMembers members)
    : graph_(std::move(graph)),
      first_(std::move(first_stage)),
      network_(std::make_shared<const RankingNetwork>(saved)),
      blend_(saved),
      prepared_(saved.under(kPreparedHistory)),
      ranking_vectors_(saved.under(kRankingVectors)) {
  prepared_.merge(saved.under(kHistorySettings));
  if (members.features) members_.get([&] { return std::move(members); });
}

Reranker::Reranker(const Reranker& base, GraphPtr laid,
                   std::shared_ptr<const LinkPredictor> first_stage, const Context& context)
    : graph_(std::move(laid)),
      first_(std::move(first_stage)),
      network_(base.network_),
      blend_(base.blend_) {
  const PreparedMembers& known = base.members(context);
  members_.get([&] {
    PreparedMembers made{std::make_shared<const HistoryFeatures>(*known.features, graph_)};
    if (known.ranking)
      made.ranking = std::make_shared<const RankingMember>(*known.ranking, graph_, context);
    return made;
  });
}

Tensors Reranker::tensors_of(const RankingNetwork& network, const LinkBlend& blend) {
  Tensors saved = network.tensors();
  saved.merge(blend.tensors());
  return saved;
}

const PreparedMembers& Reranker::members(const Context& context) const {
  return members_.get([&] {
    PreparedMembers made{
        std::make_shared<const HistoryFeatures>(graph_, network_->features, context, prepared_)};
    if (blend_.uses_ranking_vectors())
      made.ranking = std::make_shared<const RankingMember>(graph_, ranking_vectors_, context);
    return made;
  });
}

void Reranker::rescore(std::span<const Pair> pairs, float popularity, std::span<float> scores,
                       const Context& context) const {
  const PreparedMembers& known = members(context);
  for (Index first = 0; first < std::ssize(pairs); first += kCachedPairs) {
    const auto batch = pairs.subspan(first, std::min(kCachedPairs, std::ssize(pairs) - first));
    Array<BlendInputs> inputs =
        known.scores(*network_, batch, known.features->of(batch, context), popularity, context);
    context.for_each(std::ssize(batch), 1024, [&](Index p) {
      inputs[p].first = scores[first + p];
      scores[first + p] = blend_.of(inputs[p]);
    });
  }
}

Array<float> Reranker::link_scores(std::span<const Pair> pairs, float popularity,
                                   const Context& context) const {
  // The first stage is symmetric, and quickest when runs of pairs share their first end.
  Array<Pair> turned(pairs.begin(), pairs.end());
  for (std::size_t p = 1; p < pairs.size(); ++p) {
    if (pairs[p].second == pairs[p - 1].second) turned[p] = reversed(pairs[p]);
  }
  Array<float> scores(pairs.size());
  if (blend_.uses_first_stage()) {
    scores = first_->link_scores(turned, popularity, context);
  } else {
    const PatchedRows neighbours = graph_->neighbour_rows();
    Array<Id> cold = all_ids(std::ssize(pairs));
    std::erase_if(cold, [&](Id p) {
      return neighbours.count(pairs[p].first) > 0 && neighbours.count(pairs[p].second) > 0;
    });
    if (!cold.empty()) {
      const Array<float> own = first_->link_scores(picked(turned, cold), popularity, context);
      for (std::size_t k = 0; k < cold.size(); ++k) scores[cold[k]] = own[k];
    }
  }
  rescore(pairs, popularity, scores, context);
  return scores;
}

void Reranker::link_rows(std::span<const Id> sources, float popularity, View scores,
                         const Context& context) const {
  first_->link_rows(sources, popularity, scores, context);
  Array<Pair> pairs(scores.size());
  for (Index p = 0; p < scores.size(); ++p)
    pairs[p] = {sources[p / scores.cols], static_cast<Id>(p % scores.cols)};
  rescore(pairs, popularity, {scores.data, pairs.size()}, context);
}

bool Reranker::scores_all(const LinkHistory& history, const CandidatePool& pool, Index listed,
                          Index max_pairs) const {
  bool is_short = true;
  Index pairs = 0;
  for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
    const Index size = std::ssize(pool.in_role(role));
    const LinkEnd other = role == LinkEnd::source ? LinkEnd::target : LinkEnd::source;
    const Index askers =
        graph_->bipartite() ? std::ssize(history.by_popularity(other)) : graph_->base().size();
    is_short &= size <= listed;
    pairs = std::max(pairs, askers * size);
  }
  return is_short || pairs <= max_pairs;
}

std::vector<Ranking> Reranker::best_links(std::span<const Id> anchors, Index count,
                                          const Eligibility& rule, const LinkSearchConfig& config,
                                          const Context& context) const {
  constexpr Index kBatchPairs = 1 << 20;
  const RerankConfig sizes;
  const Stopwatch clock;
  const HistoryFeatures& history = features(context);
  const CandidatePool pool(history.history(), rule);
  count = std::min<Index>(count, graph_->size());
  const Index listed =
      std::max<Index>(std::llround(std::lerp(sizes.shortlist, sizes.large_shortlist,
                                             largeness(graph_->base().size()))),
                      2 * count);
  const bool exact = scores_all(history.history(), pool, listed,
                                std::min(sizes.max_exact_pairs, config.max_exact_pairs));
  // Where vectors weigh much, their own best are all scored too. If they suffice, the walks are
  // needed only for the known links, which vectors pass over.
  const bool vectors_suffice =
      !exact && blend_.vectors_suffice() && rule.known.base().size() > 0 && !graph_->timed();
  const bool trusts_vectors = vectors_suffice || (blend_.hinged() && !exact);
  const Index proposed =
      vectors_suffice ? listed * 3 / 4
                      : (trusts_vectors ? listed : std::max(EmbeddedProposers::kUsualCount, count));

  std::vector<Ranking> best(anchors.size());
  const Index batch = chunk_count(kBatchPairs, exact ? graph_->size() : listed);
  // The vectors propose for several batches at once, or for all if they must make an index for
  // that.
  const Index at_once =
      config.index.kept ? lists_at_once(proposed, graph_->size()) : std::ssize(anchors);
  const Index block = batch * chunk_count(at_once, batch);
  std::vector<Ranking> of_block;
  for (Index first = 0; first < std::ssize(anchors); first += batch) {
    context.stop_if_cancelled();
    const Index left = std::ssize(anchors) - first;
    const auto asked = anchors.subspan(first, std::min(batch, left));
    if (!exact && first % block == 0) {
      of_block.clear();
      of_block =
          proposers(context).propose(*graph_, anchors.subspan(first, std::min(block, left)),
                                     rule.role, proposed, rule.allowed, context.quiet(), config);
    }
    const auto embedded = exact ? std::span<const Ranking>()
                                : std::span(of_block).subspan(first % block, asked.size());
    const auto voting = trusts_vectors ? std::span<const Ranking>() : embedded;
    std::vector<Array<Id>> lists =
        exact || vectors_suffice ? std::vector<Array<Id>>(asked.size())
                                 : shortlists({pool, asked, listed, &history, voting}, context);
    context.for_each(std::ssize(asked), 8, [&](Index i) {
      const auto accepts = pool.accepted_by(asked[i]);
      if (exact) {
        std::ranges::copy_if(pool.of(asked[i]), std::back_inserter(lists[i]), accepts);
      }
      if (trusts_vectors) {
        for (const Scored& near : embedded[i]) {
          if (accepts(near.id)) lists[i].push_back(near.id);
        }
      }
      for (Id fresh = graph_->base().size(); fresh < graph_->size(); ++fresh) {
        if (accepts(fresh)) lists[i].push_back(fresh);
      }
      std::ranges::sort(lists[i]);
      lists[i].erase(std::unique(lists[i].begin(), lists[i].end()), lists[i].end());
    });
    const Array<float> scores =
        link_scores(listed_pairs(asked, lists, rule.role), config.popularity, context);
    for (std::size_t i = 0, next = 0; i < asked.size(); next += lists[i++].size()) {
      best[first + i] = best_of(std::span(scores).subspan(next, lists[i].size()), count);
      for (Scored& answer : best[first + i]) answer.id = lists[i][answer.id];
    }
    if (!exact)
      context.report({"ranking", first + std::ssize(asked), std::ssize(anchors), clock.seconds()});
  }
  return best;
}

std::vector<Array<SampledCandidate>> Reranker::sample_negatives(std::span<const Id> anchors,
                                                                std::span<const Ranking> embedded,
                                                                const Eligibility& rule,
                                                                const Context& context) const {
  const RerankConfig sizes;
  const HistoryFeatures& history = features(context);
  const CandidatePool pool(history.history(), rule);
  std::vector<Array<SampledCandidate>> rows(anchors.size());
  std::vector<Array<Id>> lists =
      shortlists({pool, anchors, sizes.large_shortlist, &history, embedded}, context);
  context.for_each(std::ssize(anchors), 8, [&](Index i) {
    Random random(0, "pair survey", i);
    rows[i] = pool.sample(anchors[i], std::exchange(lists[i], {}), random,
                          {.hardest = 40, .of_rest = 20, .per_band = 8});
    for (const SampledCandidate& each : rows[i]) lists[i].push_back(each.id);
  });
  const Array<float> scores = link_scores(listed_pairs(anchors, lists, rule.role), 1, context);
  auto next = scores.begin();
  for (auto& row : rows) {
    for (SampledCandidate& each : row) each.score = *next++;
  }
  return rows;
}

}  // namespace graphkeel
