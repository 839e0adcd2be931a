#include "embed/keel/predict/link_audit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/permutation.hpp"
#include "core/random.hpp"
#include "device/functors/losses.hpp"
#include "embed/features/propagated.hpp"
#include "embed/keel/train/local_graph.hpp"
#include "graph/hiding.hpp"
#include "learn/statistics/calibration.hpp"

namespace graphkeel {
namespace {

/// The middle value of each of `count` even parts of the sorted values, or of an even sample of
/// very many.
Array<float> quantiles(Array<float> values, Index count) {
  constexpr Index kMostSorted = 1 << 20;
  const Index stride = chunk_count(std::ssize(values), kMostSorted);
  const Index size = std::ssize(values) / stride;
  for (Index k = 0; k < size; ++k) values[k] = values[k * stride];
  std::sort(values.begin(), values.begin() + size);
  Array<float> middles(count);
  for (Index k = 0; k < count; ++k) middles[k] = values[(2 * k + 1) * size / (2 * count)];
  return middles;
}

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
  std::ranges::stable_sort(others, {}, [&](Id link) { return values[link]; });
  const Array<float> matched = quantiles(std::move(trained), std::ssize(others));
  for (std::size_t k = 0; k < others.size(); ++k) values[others[k]] = matched[k];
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

/// A graph and its model with their nodes renumbered. In a large graph, linked nodes then come
/// close together, so that each pass over it reads from the cache. Of the nodes, it has only the
/// number and the attributes.
struct Renumbered {
  Renumbered(const GraphData& given, const KeelModel& fitted, const Context& context)
      : model(fitted) {
    // The nodes that were added later must stay last.
    const bool reorders = given.size() >= kPreparedNodes && given.size() == model.trained_nodes;
    LocalGraph local =
        local_graph(given, reorders ? model.local_order(given, context) : all_ids(given.size()),
                    model.inputs, context);
    places = inverse_of(local.nodes);
    graph = {.nodes = given.nodes,
             .links = {std::move(local.links)},
             .attributes = std::move(local.attributes)};
    model.inputs.table = picked(places, model.inputs.table);
    rows = std::move(local.link_rows);
  }

  GraphData graph;
  KeelModel model;   ///< only to encode with
  Array<Id> places;  ///< the new number of each node
  Array<Id> rows;    ///< that each link had
};

/// Each link's score in the fold that hid it. A value for each row of the link table.
struct HiddenScores {
  Array<float> whole;
  Array<float> popularity;  ///< what that adds to it
  std::vector<Array<float>> features;
  Array<float> of_non_links;
};

/// `shuffled` has the rows of all links, which go to the folds in turn.
HiddenScores hidden_scores(const GraphData& graph, const KeelModel& model,
                           const PairWeights& scorer, std::span<const Id> shuffled,
                           std::span<const Pair> non_links, const Context& context) {
  const Array<Id> used = scorer.used();
  const Array<Index> kept = kept_for_review(used);
  const Index folds = model.audit_folds;
  const Renumbered local(graph, model, context);
  const Array<float> weights = picked(model.link_weights(graph), local.rows);
  Array<Id> fold_of(graph.links.size());
  for (Index k = 0; k < std::ssize(shuffled); ++k)
    fold_of[shuffled[k]] = static_cast<Id>(k % folds);
  fold_of = picked(fold_of, local.rows);

  const Array<float> zeros(graph.links.size());
  HiddenScores scores{zeros, zeros, std::vector(kept.size(), zeros)};
  for (Index fold = 0; fold < std::min(folds, std::ssize(shuffled)); ++fold) {
    context.stop_if_cancelled();
    Array<Id> hidden = all_ids(std::ssize(fold_of));
    std::erase_if(hidden, [&](Id link) { return fold_of[link] != fold; });
    Array<float> rest = weights;
    for (Id link : hidden) rest[link] = 0;
    Array<Pair> pairs = picked(local.graph.links.ends, hidden);
    for (Index k = fold; k < std::ssize(non_links); k += folds)
      pairs.push_back({local.places[non_links[k].first], local.places[non_links[k].second]});

    const Csr propagation = normalised_adjacency(local.graph, rest, model.trained_nodes, context);
    const Encoding encoding = encode_on_host(local.graph.attributes, local.model.inputs,
                                             model.encoder_weights(), propagation, context);
    const PairFeatures features = local.model.pair_features(
        local.graph, used, rest, propagation, {encoding.unit, encoding.popularity}, context);
    const Matrix values = features.of(pairs, used, context);
    const PairMix whole = features.mix(scorer);
    const PairMix levelled = features.mix(scorer, 0);
    context.for_each(std::ssize(hidden), 4096, [&](Index p) {
      const Id row = local.rows[hidden[p]];
      const float score = scores.whole[row] = whole(values.row(p), used);
      scores.popularity[row] = score - levelled(values.row(p), used);
      for (std::size_t k = 0; k < kept.size(); ++k) scores.features[k][row] = values(p, kept[k]);
    });
    for (Index p = std::ssize(hidden); p < values.rows(); ++p)
      scores.of_non_links.push_back(whole(values.row(p), used));
  }
  return scores;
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
  const Array<Id> rows = graph.link_rows();
  const Index m = std::ssize(rows);
  Random random(0, "audit");
  Array<Id> shuffled = rows;
  random.shuffle(shuffled);
  const Array<Pair> non_links = draw_non_links(graph, std::min<Index>(m, 5000), random);
  HiddenScores scores = hidden_scores(graph, model, scorer, shuffled, non_links, context);

  shuffled.resize(std::min(shuffled.size(), non_links.size()));
  const Calibration odds = Calibration::fit(picked(scores.whole, shuffled), scores.of_non_links);
  LinkAudit audit{Array<float>(m), Array<float>(m), Array<float>(m)};
  context.for_each(m, 4096, [&](Index link) {
    const Id row = rows[link];
    const float bonus = odds.slope * scores.popularity[row];
    const float affinity = odds.slope * scores.whole[row] + odds.intercept - bonus;
    // As in training, popularity above the average counts half. The running score is worth as much
    // again: it dates from before the weights had learned the link.
    const float now = affinity + (bonus > 0 ? bonus / 2 : bonus);
    audit.trust[link] = sigmoid((now + model.running_score[row]) / 2);
    audit.affinity[link] = sigmoid(affinity);
    audit.popularity[link] = bonus;
  });
  for (Array<float>& values : scores.features)
    audit.features.push_back(picked(std::exchange(values, {}), rows));
  Array<bool> untrained(graph.links.size());
  for (Id row : rows_of(graph, model.untrained_links)) untrained[row] = true;
  untrained = picked(untrained, rows);
  context.beside([&] { match_ranks(audit.trust, untrained); },
                 [&] { match_ranks(audit.affinity, untrained); });
  return audit;
}

}  // namespace graphkeel
