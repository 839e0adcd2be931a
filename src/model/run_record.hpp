// The JSON record of a fit, and its summary for a person.
#pragma once

#include <string>

#include "core/settings.hpp"
#include "graph/verdicts.hpp"
#include "learn/training/training.hpp"

namespace graphkeel {

struct FitScores;
struct ModelData;

/// An option that was "auto".
struct Choice {
  std::string option;
  std::string value;  // empty if nothing was chosen
  std::vector<std::pair<std::string, double>> scores;
};

std::string make_record(const GraphData& given, const Settings& settings,
                        const TrainingRecord& training, const FitScores& scores,
                        const Choice& choice);

/// Whether an option may differ between two fits that give the same model.
bool leaves_result_alone(const std::string& option);

/// The command that fits the model again, but with `changed`. Options at their defaults are left
/// out.
std::string fit_command(const ModelData& model, const Options& changed = {});

/// The scores on held-back data that a record has.
std::map<ScoredTask, double> recorded_scores(const std::string& record);

/// Throws InputError unless `record` has all that is read from it.
void check_record(const std::string& record);

/// `record`, for a fit that was given these verdicts.
std::string with_review(const std::string& record, const std::string& file,
                        const Verdicts& verdicts);

}  // namespace graphkeel
