#include "model/fit_clock.hpp"

#include "formats/file/output_folder.hpp"

namespace graphkeel {

FitClock::FitClock(const GraphData& graph, const Settings& settings, const Context& context)
    : context_(context), file_(settings.text("trace")) {
  if (!file_.empty()) require_writable(file_);
  Trace& trace = context.trace();
  trace.add("read", -graph.read_seconds, 0);
  phase_.emplace(trace, "fit");
}

void FitClock::lap(ModelData& model, const std::string& next) {
  phase_.reset();
  for (const auto& [name, seconds] : context_.trace().seconds()) model.timings[name] = seconds;
  if (!next.empty()) phase_.emplace(context_.trace(), next);
}

void FitClock::write_trace() const {
  if (!file_.empty()) write_file(file_, context_.trace().json());
}

}  // namespace graphkeel
