#include "embed/keel/predict/link_audit.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "core/random.hpp"
#include "device/functors/losses.hpp"
#include "graph/hiding.hpp"
#include "graph/locality.hpp"
#include "learn/statistics/calibration.hpp"

namespace graphkeel {
namespace {

/// A link that was trained on vouches for itself through the weights, so the others would head the
/// audit. They are a random sample, so each takes the value that has its rank among the trained.
void match_ranks(Array<float>& values, const Array<bool>& untrained) {
  Array<float> trained;
  Array<Id> others;
  for (Id link = 0; link < std::ssize(values); ++link) {
    if (untrained[link]) {
      others.push_back(link);
    } else {
      trained.push_back(values[link]);
    }
  }
  if (others.empty() || trained.empty()) return;
  std::ranges::sort(trained);
  std::ranges::stable_sort(others, {}, [&](Id link) { return values[link]; });
  for (std::size_t k = 0; k < others.size(); ++k)
    values[others[k]] = trained[(2 * k + 1) * trained.size() / (2 * others.size())];
}

/// The places among `used` of the features that a review cannot get from the links alone. None
/// reads the embedding, which knows the links that it was trained on.
Array<Index> kept_for_review(std::span<const Id> used) {
  Array<Index> places;
  for (const char* name : {"own_attributes", "own_vectors", "spread_attributes", "three_hop"}) {
    const auto found = std::ranges::find(used, find_pair_feature(name));
    if (found != used.end()) places.push_back(found - used.begin());
  }
  return places;
}

}  // namespace

Id audit_folds_for(const GraphData& graph) {
  const auto plenty = static_cast<double>(std::max<Index>(50'000, 5 * Index{graph.size()}));
  return static_cast<Id>(
      std::lround(5 / std::clamp(static_cast<double>(graph.links.size()) / plenty, 0.5, 1.0)));
}

LinkAudit audit_links(const GraphData& graph, const KeelModel& model, PairWeights scorer,
                      const Context& context) {
  for (Id feature : scorer.used()) {
    if (pair_feature_table()[feature].needs == Needs::links_missing_at_random) scorer[feature] = 0;
  }
  const Array<Id> used = scorer.used();
  const Array<Index> kept = kept_for_review(used);
  const Array<Id> rows = graph.link_rows();
  const Index m = std::ssize(rows);
  const Index folds = model.audit_folds;
  Random random(0, "audit");
  Array<Id> order = all_ids(m);
  random.shuffle(order);
  const Array<float> weights = model.link_weights(graph);

  // Reordering changes no value. It pays once the vectors are far larger than the cache.
  constexpr Id kMinNodesToReorder = 200'000;
  const Array<Id> local = graph.size() >= kMinNodesToReorder ? local_order(graph) : Array<Id>();

  LinkAudit audit;
  audit.features.assign(kept.size(), Array<float>(m));
  Array<float> scores(m);
  Array<float> popularity(m);
  Array<float> random_scores;
  const Array<Pair> non_links = draw_non_links(graph, std::min<Index>(m, 5000), random);
  for (Index fold = 0; fold < std::min(folds, m); ++fold) {
    context.stop_if_cancelled();
    Array<float> rest = weights;
    Array<Pair> pairs;
    for (Index k = fold; k < m; k += folds) {
      rest[rows[order[k]]] = 0;
      pairs.push_back(graph.links.ends[rows[order[k]]]);
    }
    const Index hidden = std::ssize(pairs);
    for (Index k = fold; k < std::ssize(non_links); k += folds) pairs.push_back(non_links[k]);

    const Encoding encoding = model.encode(graph, rest, context, local);
    const PairFeatures features =
        model.pair_features(graph, used, rest, {encoding.unit, encoding.popularity}, context);
    const Matrix values = features.of(pairs, used, context);
    const PairMix whole = features.mix(scorer);
    const PairMix levelled = features.mix(scorer, 0);
    for (Index p = 0; p < hidden; ++p) {
      const Id link = order[fold + p * folds];
      scores[link] = whole(values.row(p), used);
      popularity[link] = scores[link] - levelled(values.row(p), used);
      for (std::size_t k = 0; k < kept.size(); ++k) audit.features[k][link] = values(p, kept[k]);
    }
    for (Index p = hidden; p < values.rows(); ++p)
      random_scores.push_back(whole(values.row(p), used));
  }

  const Calibration odds = Calibration::fit(picked(scores, order), random_scores);
  for (Index link = 0; link < m; ++link) {
    const float bonus = odds.slope * popularity[link];
    const float affinity = odds.slope * scores[link] + odds.intercept - bonus;
    // As in training, popularity above the average counts half. The running score is worth as much
    // again: it dates from before the weights had learned the link.
    const float now = affinity + (bonus > 0 ? bonus / 2 : bonus);
    audit.trust.push_back(sigmoid((now + model.running_score[rows[link]]) / 2));
    audit.affinity.push_back(sigmoid(affinity));
    audit.popularity.push_back(bonus);
  }
  Array<bool> untrained(graph.links.size());
  for (Id row : rows_of(graph, model.untrained_links)) untrained[row] = true;
  untrained = picked(untrained, rows);
  context.beside([&] { match_ranks(audit.trust, untrained); },
                 [&] { match_ranks(audit.affinity, untrained); });
  return audit;
}

}  // namespace graphkeel
