#include "model/option_search.hpp"

#include <algorithm>
#include <optional>

namespace graphkeel {

Trained train_best(const std::vector<std::string>& values, const TrainingPlan& plan,
                   const std::function<Trained(const std::string&, TrainingPlan)>& train_with,
                   Choice& choice) {
  Array<double> scores =
      plan.resume != nullptr ? plan.resume->vector<double>("choice") : Array<double>();
  TrainingPlan each = plan;
  if (plan.checkpoint) {
    each.checkpoint = [&](Tensors state) {
      state.set("choice", scores);
      plan.checkpoint(state);
    };
  }
  std::optional<Trained> best;
  for (; scores.size() < values.size(); each.resume = nullptr) {
    Trained trained = train_with(values[scores.size()], each);
    const double score = trained.record.score;
    if (std::ranges::all_of(scores, [&](double other) { return score > other; }))
      best = std::move(trained);
    scores.push_back(score);
  }
  for (std::size_t k = 0; k < values.size(); ++k) choice.scores.emplace_back(values[k], scores[k]);
  choice.value =
      std::ranges::max_element(choice.scores, {}, &std::pair<std::string, double>::second)->first;
  return best ? *std::move(best) : train_with(choice.value, each);
}

}  // namespace graphkeel
