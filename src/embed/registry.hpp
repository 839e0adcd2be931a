#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "learn/training/learner.hpp"

namespace graphkeel {

/// An option that is to be chosen on held-back links.
struct SearchGrid {
  std::string option;
  std::vector<std::string> values;  // none if there is nothing to choose
};

/// What a method can do, and needs, with one graph and one set of options.
struct Traits {
  Index bytes = 0;  // an estimate of the peak of training on each rank, beyond the graph itself
  /// If set, that is the peak of one batch. This much more is kept between batches, on all ranks
  /// together, and may be in scratch files, as may the graph and all that follows training.
  std::optional<Index> stored_bytes = {};
  /// It trains on the pair_view(), masks included, and a Reranker scores its links. Other methods
  /// are given merged() graphs.
  bool reranked = false;
  /// Its model gains from a link that it was not trained on, so some can be held back to the end.
  bool uses_untrained_links = false;
  bool label_stage = false;  // its classes get a second stage, as any method's quantities do
  bool audits = false;
  bool embeds_from_attributes = false;  // a new node that has no link
  bool runs_on_gpu = true;
  bool runs_on_ranks = true;
  SearchGrid search = {};
};

struct Method {
  std::string name;
  OptionSpecs (*options)();
  /// Throws InputError for a graph that the method, which has this name, cannot use.
  void (*check)(const GraphData& graph, const std::string& name);
  /// Throws UsageError for options that do not go together.
  Traits (*traits)(const GraphData& graph, const Settings& settings, int ranks);
  std::unique_ptr<Learner> (*learner)(GraphPtr graph, const Settings& settings,
                                      const Resources& resources);
  /// From what Learner::model() gave. Throws InputError if the tensors do not fit the graph.
  std::unique_ptr<FittedPredictor> (*open)(GraphPtr graph, Tensors model);

  /// The options, with those that a quick look at the graph decides filled in. May be null.
  Options (*settle)(const GraphData& graph, const Settings& settings,
                    const Context& context) = nullptr;
  bool reads_dense_block = false;  ///< otherwise it is given flattened() graphs
  bool validates = true;           ///< otherwise data is held back only to score and calibrate
  Options quick_defaults = {};     ///< for --effort quick
};

/// For Method::learner.
template <class Kind>
std::unique_ptr<Learner> make_learner(GraphPtr graph, const Settings& settings,
                                      const Resources& resources) {
  return std::make_unique<Kind>(std::move(graph), settings, resources);
}

const std::vector<Method>& method_table();

/// Throws UsageError, listing the choices, for an unknown name.
const Method& find_method(const std::string& name);

// Checks that several methods make.
void refuse_negative_weights(const GraphData& graph, const std::string& name);
void require_attributes_and_positive_weights(const GraphData& graph, const std::string& name);

}  // namespace graphkeel
