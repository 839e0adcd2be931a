#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/permutation.hpp"
#include "core/tensors.hpp"
#include "graph/graph_data.hpp"
#include "graph/locality.hpp"
#include "learn/search/ivf_index.hpp"
#include "learn/search/link_predictor.hpp"

namespace graphkeel {

/// A value for each of GraphData::link_rows().
struct LinkAudit {
  Array<float> trust;       // in (0, 1)
  Array<float> affinity;    // in (0, 1): the trust if both ends were averagely popular
  Array<float> popularity;  // what the ends' popularity adds to the log odds
  std::vector<Array<float>> features = {};  // pair features that a review learns from

  LinkAudit at(std::span<const Id> places) const {
    LinkAudit chosen{picked(trust, places), picked(affinity, places), picked(popularity, places)};
    for (const auto& values : features) chosen.features.push_back(picked(values, places));
    return chosen;
  }
};

/// A value for each pair that was asked about, given that it is a link.
struct WeightGuesses {
  Array<float> likeliest;
  Array<float> expected;
};

/// The prefix of the tensors that only spare a large model's queries their set-up.
constexpr const char* kPrepared = "prepared/";

/// With fewer nodes the set-up is quick, and the file does without them.
constexpr Id kPreparedNodes = 50'000;

/// What a fitted method and an untrained heuristic can both compute, which is what is scored.
class Predictor : public LinkPredictor {
 public:
  virtual ConstView embeddings() const = 0;
  /// For a numeric attribute, the predicted value.
  virtual Array<float> attribute_scores(std::span<const Pair> cells,
                                        const Context& context) const = 0;
  /// n x labels.
  virtual Matrix label_probabilities(const Context& context) const = 0;

  /// Of its graph, which a method may know already.
  virtual Array<Id> local_order(const Context& context) const {
    return graphkeel::local_order(graph(), context);
  }

  virtual bool audits() const { return false; }
  /// Empty unless it audits().
  virtual LinkAudit audit(const Context&) const { return {}; }
};

/// What a saved method can do besides.
class FittedPredictor : public Predictor {
 public:
  /// attribute_scores of each node against every attribute.
  virtual void attribute_rows(std::span<const Id> nodes, View scores,
                              const Context& context) const = 0;
  /// The method's tensors for `grown`, which is this graph with more nodes after its own.
  virtual Tensors with_new_nodes(const GraphData& grown, const Context& context) const = 0;
  /// Whether it can score the links of a view that is laid_over() its graph, and that predictor.
  /// This one must outlive it.
  virtual bool takes_overlays() const { return false; }
  virtual std::unique_ptr<LinkPredictor> over(GraphPtr /*laid*/, const Context&) const {
    return {};
  }
  /// Tensors that it would otherwise compute on first use, and that belong in a saved model.
  virtual Tensors probes(const Context& context) const = 0;

  /// nodes x labels: the answers for new nodes that have the attributes of these, and no link.
  /// Empty if the model cannot embed new nodes.
  virtual Matrix cold_label_probabilities(std::span<const Id> nodes,
                                          const Context& context) const = 0;
  /// If its probabilities are a mix that was fitted on those nodes, LabelEnsemble::components().
  virtual Matrix label_components(std::span<const Id> /*nodes*/, const Context&) const {
    return {};
  }

  virtual bool explains_labels() const { return false; }
  /// A row for each (node, label): what each attribute adds to its log odds, and in three more
  /// columns what the embedding, the neighbours' labels and the dense block add.
  virtual Csr label_credits(std::span<const Pair> /*answers*/, const Context&) const { return {}; }

  /// Empty if this fit did not model weights.
  virtual std::optional<WeightGuesses> link_weights(std::span<const Pair> /*pairs*/,
                                                    const Context&) const {
    return {};
  }
};

}  // namespace graphkeel
