#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "graphkeel/model.hpp"

namespace graphkeel {

/// What forecast.js reads: the backtest, and the first answers with their reasons.
nlohmann::json forecast_data(const Model& model);

/// The page of a model that has a forecast and no vectors.
std::string forecast_page(const Model& model);

}  // namespace graphkeel
