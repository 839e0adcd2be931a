#pragma once

#include <string>
#include <vector>

#include "graphkeel/graph.hpp"
#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// One metric of one method on one task, over the seeds.
struct Score {
  std::string task;
  std::string method;
  std::string metric;
  bool baseline = false;  ///< `method` is a heuristic that needs no training
  double noise = 0;       ///< false links added for each true one
  std::int64_t dim = 0;   ///< 0 for a baseline
  double mean = 0;
  double standard_error = 0;  ///< NaN with one seed
  std::vector<double> runs;
};

struct Evaluation {
  std::vector<Score> scores;
  std::vector<std::string> notes;  ///< how the data was split, and what limits the scores

  Table table() const;  ///< task, noise, method, dim, metric, mean, standard_error, seeds
  std::string describe() const;
  std::string json() const;
};

/// What `evaluate` takes beside `fit_options()`. There, `method` and `dim` may be lists.
const OptionSpecs& evaluate_options();

/// Hides part of the graph, fits on the rest, and scores the answers about the hidden part.
Evaluation evaluate(const Graph& graph, const Options& options = {}, const Monitor& monitor = {});

}  // namespace graphkeel
