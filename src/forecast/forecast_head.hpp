// The head that answers about dated labels and labels on links. See docs/forecasts.md.
#pragma once

#include <optional>

#include "forecast/features/feature_names.hpp"
#include "forecast/stack/forecast_stack.hpp"
#include "forecast/word_model.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kForecastHead = "forecast/";

/// The features are those of the words, and then those of the plan.
struct ForecastHead {
  /// Throws InputError if the tensors do not fit the database.
  static ForecastHead from(const Tensors& saved, const Database& database);
  Tensors tensors() const;

  std::vector<FeatureName> feature_names(const Database& database) const;

  /// Takes the place of a question, its features, and the stack that answers it.
  using Visit =
      std::function<void(Index question, const float* features, const ForecastStack& stack)>;
  /// Visits each question once, in parallel.
  void for_features(Timelines& timelines, const Questions& questions, const Context& context,
                    const Visit& visit) const;

  /// A row for each question: the probability of each class, or a QuantityColumn each.
  Matrix answers(Timelines& timelines, const Questions& questions, const Context& context) const;

  FeaturePlan plan;
  WordModel words;
  Names classes;
  ForecastStack stack;
  /// Also reads the past labels of a file. It answers while one has become known within
  /// `label_patience`, since labels that have stopped arriving would mislead it.
  std::optional<ForecastStack> with_labels = {};
  double label_patience = 0;
  double learned_until = 0;  ///< when the last label that it learned from became known
  double lead = 0;           ///< how long before an event its label is usually asked
  /// Whether the features of an event read no further than its own time, as the past of its parents
  /// would then have its outcomes.
  bool stops_at_own_time = false;
};

}  // namespace graphkeel
