// Fitting with a reviewer's verdicts.
#pragma once

#include "model/fitting.hpp"

namespace graphkeel {

/// What `fit` and `fit_into` take beside their other options.
const OptionSpecs& review_options();

/// Moves those out of `options`, and gives the file that they name.
std::optional<Source> take_reviewed(Options& options);

struct Review {
  std::string name;  ///< of the file; empty for a table
  Verdicts verdicts;
};
std::optional<Review> read_review(const std::optional<Source>& reviewed, const GraphData& graph,
                                  const Context& context);

/// fit_model() without the links judged false, by `review` or before the model that the fit starts
/// from. A method that can audit is first fitted with them, to learn how far to trust the others.
ModelData fit_reviewed(const GraphPtr& graph, const Settings& settings,
                       const std::optional<Review>& review, FitPlan plan, const Context& context);

// The public functions, for verdicts that may be a table.
Model fit(const Graph& graph, const std::optional<Source>& reviewed, const Options& options,
          const Monitor& monitor);
Model fit_into(const std::filesystem::path& folder, const Graph& graph,
               const std::optional<Source>& reviewed, const Options& options,
               const Monitor& monitor);

}  // namespace graphkeel
