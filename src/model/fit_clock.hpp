#pragma once

#include "core/settings.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// Times a fit, for the `seconds` of run.json and for --trace.
class FitClock {
 public:
  /// Starts the phase "fit", and puts the graph's "read" before it. Throws at once if the file of
  /// --trace cannot be written.
  FitClock(const GraphData& graph, const Settings& settings, const Context& context);

  /// Ends the phase under way and starts the next, if it has a name. `model` gets the seconds of
  /// all phases so far.
  void lap(ModelData& model, const std::string& next = "");

  /// Writes the file of --trace, if there is one.
  void write_trace() const;

 private:
  Context context_;
  std::filesystem::path file_;
  std::optional<Phase> phase_;
};

}  // namespace graphkeel
