#include "forecast/reasons.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/text.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

/// "days since the last invoice = 94". A part of a day is given in hours or minutes.
std::string with_its_value(const FeatureName& name, float value) {
  std::string title = name.title;
  if (std::isnan(value)) return title + " = unknown";
  const std::size_t mark = title.rfind(kCategoryMark);
  if (name.is_flag && mark != std::string::npos && (value == 0 || value == 1))
    return value > 0 ? title : title.replace(mark, 1, " is not ");
  const std::size_t days = std::min(title.find("days since the "), title.find("days between "));
  if (days != std::string::npos && value > 0 && value < 1) {
    const bool is_short = value * 24 < 2;
    title.replace(days, 4, is_short ? "minutes" : "hours");
    value *= is_short ? 24 * 60 : 24;
  }
  const bool is_large = std::abs(value) >= 100 && std::abs(value) < 1e15;
  return title + " = " +
         (is_large ? with_commas(std::llround(value)) : fmt::format("{:.3g}", value));
}

}  // namespace

Reasons::Reasons(std::vector<FeatureName> names) : names_(std::move(names)) {
  std::map<std::string_view, Id> firsts;
  for (const FeatureName& name : names_)
    families_.push_back(
        firsts.try_emplace(name.family, static_cast<Id>(families_.size())).first->second);
}

Array<float> Reasons::by_family(std::span<const float> credits) const {
  Array<float> sums(credits.size());
  for (std::size_t j = 0; j < credits.size(); ++j) sums[families_[j]] += credits[j];
  return sums;
}

Id Reasons::shown_for(Id family, std::span<const float> credits, float sign) const {
  constexpr float kMatters = 0.1F;  // of the strongest
  Array<Id> own = all_ids(std::ssize(credits), family);
  std::erase_if(own, [&](Id j) { return families_[j] != family; });
  const Id strongest = std::ranges::max(own, {}, [&](Id j) { return sign * credits[j]; });
  const auto plain = std::ranges::find_if(own, [&](Id j) {
    return names_[j].is_plain && sign * credits[j] >= kMatters * sign * credits[strongest];
  });
  return plain != own.end() ? *plain : strongest;
}

std::string Reasons::of_answer(const ForecastStack& stack, const float* features, Id label) const {
  constexpr Index kReasons = 4;
  constexpr float kFaint = 0.1F;  // of the strongest reason
  const Array<float> credits = stack.credits(features, label);
  const Array<float> sums = by_family(credits);
  Array<float> sizes(sums.size());
  std::ranges::transform(sums, sizes.begin(), [](float sum) { return std::abs(sum); });
  const Ranking strongest = best_of(sizes, kReasons);
  std::vector<std::string> parts;
  for (const auto [family, size] : strongest) {
    if (size <= kFaint * strongest[0].score) break;
    const Id shown = shown_for(family, credits, sums[family]);
    parts.push_back(with_its_value(names_[shown], features[shown]) +
                    (sums[family] > 0 ? " (+)" : " (-)"));
  }
  return join(parts, "; ");
}

std::vector<std::pair<FeatureName, float>> Reasons::importance(
    const ForecastStack& stack, ConstView features, std::span<const float> labels) const {
  constexpr Index kRows = 200;
  constexpr Index kShown = 12;
  const Index count = std::min(kRows, features.rows);
  Array<float> of_features(stack.scaling.width());
  Array<float> of_families(of_features.size());
  for (Index k = 0; k < count; ++k) {
    const Index row = k * features.rows / count;
    const Array<float> credits =
        stack.credits(features.row(row), stack.classes > 0 ? static_cast<Id>(labels[row]) : 0);
    const Array<float> sums = by_family(credits);
    for (std::size_t j = 0; j < credits.size(); ++j) {
      of_features[j] += std::abs(credits[j]);
      of_families[j] += std::abs(sums[j]);
    }
  }
  const float total = std::accumulate(of_families.begin(), of_families.end(), 0.0F);
  std::vector<std::pair<FeatureName, float>> shares;
  for (const auto [family, size] : best_of(of_families, kShown)) {
    if (size > 0) shares.emplace_back(names_[shown_for(family, of_features, 1)], size / total);
  }
  return shares;
}

}  // namespace graphkeel
