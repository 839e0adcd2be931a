#include "methods/keel/link_audit.hpp"

#include <cmath>
#include <numeric>

#include "analysis/calibration.hpp"
#include "core/random.hpp"
#include "core/tune.hpp"
#include "graph/splits.hpp"
#include "math/losses.hpp"

namespace graphkeel {

LinkAudit audit_links(const GraphData& graph, const KeelModel& model, const PairMix& mix,
                      const Context& context) {
  constexpr Index kFolds = 10;
  const Index m = graph.link_count();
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
      rest[order[k]] = 0;
      pairs.push_back(graph.links[order[k]]);
    }
    const Index hidden = std::ssize(pairs);
    for (Index k = fold; k < std::ssize(non_links); k += kFolds) pairs.push_back(non_links[k]);

    const KeelModel::Encoding encoding = model.encode(graph, rest, context);
    const Embedded embedded{encoding.unit, encoding.popularity};
    const PairFeatures features = model.pair_features(graph, rest, context);
    const std::vector<float> scored = features.scores(pairs, embedded, mix, context);
    const std::vector<float> own = features.node_terms(embedded, mix);
    const auto usual =
        static_cast<float>(std::accumulate(own.begin(), own.end(), 0.0) / graph.size());
    for (Index p = 0; p < hidden; ++p) {
      const Id link = order[fold + p * kFolds];
      scores[link] = scored[p];
      popularity[link] = own[pairs[p].first] + own[pairs[p].second] - 2 * usual;
    }
    random_scores.insert(random_scores.end(), scored.begin() + hidden, scored.end());
  }

  std::vector<float> shuffled(m);
  for (Index k = 0; k < m; ++k) shuffled[k] = scores[order[k]];
  const Calibration odds = Calibration::fit(shuffled, random_scores);
  const float kRunning = tune("arun", 0.5);
  const float kPopular = tune("apop", 0.5);
  LinkAudit audit;
  for (Index link = 0; link < m; ++link) {
    const float bonus = odds.slope * popularity[link];
    const float affinity = odds.slope * scores[link] + odds.intercept - bonus;
    const float now = affinity + (bonus > 0 ? kPopular * bonus : bonus);
    audit.trust.push_back(sigmoid((1 - kRunning) * now + kRunning * model.running_score[link]));
    audit.affinity.push_back(sigmoid(affinity));
    audit.popularity.push_back(bonus);
  }
  return audit;
}

}  // namespace graphkeel
