#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "train/learner.hpp"

namespace graphkeel {

class Backend;

struct Method {
  std::string name;
  OptionSpecs (*options)();
  /// Throws InputError for a graph that the method cannot use.
  void (*check)(const GraphData& graph);
  std::unique_ptr<Learner> (*learner)(GraphPtr graph, const Settings& settings, Backend& backend,
                                      const Context& context);
  /// From what Learner::model() gave. Throws InputError if the tensors do not fit the graph.
  std::unique_ptr<Predictor> (*open)(GraphPtr graph, Tensors model);
};

const std::vector<Method>& method_table();

/// Throws UsageError, listing the choices, for an unknown name.
const Method& find_method(const std::string& name);

}  // namespace graphkeel
