// What a run's record says about a forecast, and its summary for a person.
#pragma once

#include <string>

namespace graphkeel {

class Timelines;
struct Examples;
struct FittedForecast;

/// "'no invoice' within 60 days, for each customer".
std::string forecast_question(Timelines& timelines);

/// The question, its labels, and the backtest by period. docs/model-file.md has its keys.
std::string forecast_json(Timelines& timelines, const Examples& examples,
                          const FittedForecast& fitted);

/// `record` with that as its "forecast", and its scores among those of the "validation".
std::string with_forecast(const std::string& record, const std::string& forecast);

/// Of what forecast_json() gave. Throws nlohmann::json::exception if it is not that.
std::string describe_forecast(const std::string& forecast);

}  // namespace graphkeel
