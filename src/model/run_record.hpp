// The JSON record of a fit, and its summary for a person.
#pragma once

#include <string>

#include "core/settings.hpp"
#include "graph/verdicts.hpp"
#include "learn/training/training.hpp"

namespace graphkeel {

/// An option that was "auto".
struct Choice {
  std::string option;
  std::string value;  // empty if nothing was chosen
  std::vector<std::pair<std::string, double>> scores;
};

/// `training.calibration_results` has what calibrating.hpp gives.
std::string make_record(const GraphData& given, const Settings& settings,
                        const TrainingRecord& training, const Choice& choice);

/// Throws InputError unless `record` has all that is read from it.
void check_record(const std::string& record);

/// `record`, for a fit that was given these verdicts.
std::string with_review(const std::string& record, const std::string& file,
                        const Verdicts& verdicts);

}  // namespace graphkeel
