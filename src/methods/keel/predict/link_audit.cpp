#include "methods/keel/predict/link_audit.hpp"

#include <algorithm>

#include "analysis/calibration.hpp"
#include "core/permutation.hpp"
#include "core/random.hpp"
#include "graph/splits.hpp"
#include "math/losses.hpp"

namespace graphkeel {

LinkAudit audit_links(const GraphData& graph, const KeelModel& model,
                      std::span<const float> pair_weights, const Context& context) {
  constexpr Index kFolds = 10;
  const std::vector<Id> rows = graph.link_rows();
  const Index m = std::ssize(rows);
  Random random(0, "audit");
  std::vector<Id> order = all_ids(m);
  random.shuffle(order);
  const std::vector<float> weights = model.link_weights(graph);

  std::vector<float> scores(m);
  std::vector<float> popularity(m);
  std::vector<float> random_scores;
  const std::vector<Pair> non_links = draw_non_links(graph, std::min<Index>(m, 5000), random);
  for (Index fold = 0; fold < std::min(kFolds, m); ++fold) {
    context.stop_if_cancelled();
    std::vector<float> rest = weights;
    std::vector<Pair> pairs;
    for (Index k = fold; k < m; k += kFolds) {
      rest[rows[order[k]]] = 0;
      pairs.push_back(graph.links.ends[rows[order[k]]]);
    }
    const Index hidden = std::ssize(pairs);
    for (Index k = fold; k < std::ssize(non_links); k += kFolds) pairs.push_back(non_links[k]);

    const KeelModel::Encoding encoding = model.encode(graph, rest, context);
    const PairFeatures features =
        model.pair_features(graph, rest, {encoding.unit, encoding.popularity}, context);
    const PairMix whole = features.mix(pair_weights);
    const PairMix levelled = features.mix(pair_weights, 0);
    const std::vector<PairValues> values = features.of(pairs, context);
    for (Index p = 0; p < hidden; ++p) {
      const Id link = order[fold + p * kFolds];
      scores[link] = whole(values[p]);
      popularity[link] = scores[link] - levelled(values[p]);
    }
    std::transform(values.begin() + hidden, values.end(), std::back_inserter(random_scores), whole);
  }

  const Calibration odds = Calibration::fit(picked(scores, order), random_scores);
  LinkAudit audit;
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
  return audit;
}

}  // namespace graphkeel
