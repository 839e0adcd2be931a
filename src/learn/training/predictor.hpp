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
#include "learn/search/ivf_index.hpp"

namespace graphkeel {

/// A value for each of GraphData::link_rows().
struct LinkAudit {
  std::vector<float> trust;       // in (0, 1)
  std::vector<float> affinity;    // in (0, 1): the trust if both ends were averagely popular
  std::vector<float> popularity;  // what the ends' popularity adds to the log odds
  std::vector<std::vector<float>> features = {};  // pair features that a review learns from

  LinkAudit at(std::span<const Id> places) const {
    LinkAudit chosen{picked(trust, places), picked(affinity, places), picked(popularity, places)};
    for (const auto& values : features) chosen.features.push_back(picked(values, places));
    return chosen;
  }
};

/// A value for each pair that was asked about, given that it is a link.
struct WeightGuesses {
  std::vector<float> likeliest;
  std::vector<float> expected;
};

/// The prefix of the tensors that only spare a large model's questions their set-up.
constexpr const char* kPrepared = "prepared/";

/// With fewer nodes the set-up is quick, and the file does without them.
constexpr Id kPreparedNodes = 50'000;

/// What a fitted method and an untrained heuristic can both compute, which is what is scored.
/// Scores are log odds up to a calibration. It never changes, and any thread may use it.
class Predictor {
 public:
  virtual ~Predictor() = default;

  virtual const GraphData& graph() const = 0;
  virtual ConstView embeddings() const = 0;

  /// `popularity` scales the part of a score that comes from how well linked each end is.
  virtual std::vector<float> link_scores(std::span<const Pair> pairs, float popularity,
                                         const Context& context) const = 0;
  /// The same scores, of each source against every node.
  virtual void link_rows(std::span<const Id> sources, float popularity, View scores,
                         const Context& context) const = 0;
  /// Those scores, nearly and up to a constant for each source, in a form that can be indexed.
  virtual FactorisedScore link_factors(float popularity, const Context& context) const = 0;
  /// Whether a search must look beyond those factors, among the nodes two links away.
  virtual bool reads_paths() const { return false; }

  /// For a numeric attribute, the predicted value.
  virtual std::vector<float> attribute_scores(std::span<const Pair> cells,
                                              const Context& context) const = 0;

  /// n x labels.
  virtual Matrix label_probabilities(const Context& context) const = 0;

  /// One of the capabilities below, or null if the predictor lacks it.
  template <class Capability>
  const Capability* as() const {
    return dynamic_cast<const Capability*>(this);
  }
};

/// What every saved model can do besides.
class FittedPredictor : public Predictor {
 public:
  /// attribute_scores of each node against every attribute.
  virtual void attribute_rows(std::span<const Id> nodes, View scores,
                              const Context& context) const = 0;

  /// The method's tensors for `grown`, which is this graph with more nodes after its own.
  virtual Tensors with_new_nodes(const GraphData& grown, const Context& context) const = 0;
};

/// It lists a node's best links without scoring every node.
struct LinkLister {
  virtual ~LinkLister() = default;
  virtual Ranking best_links(Id source, Index count,
                             const std::function<bool(Id)>& accepts) const = 0;
};

struct LinkAuditor {
  virtual ~LinkAuditor() = default;
  virtual LinkAudit audit(const Context& context) const = 0;
};

struct LabelExplainer {
  virtual ~LabelExplainer() = default;
  /// A row for each (node, label): what each attribute adds to its log odds, and in three more
  /// columns what the embedding, the neighbours' labels and the dense block add.
  virtual Csr label_credits(std::span<const Pair> answers, const Context& context) const = 0;
};

struct WeightPredictor {
  virtual ~WeightPredictor() = default;
  /// Empty if this fit did not model weights.
  virtual std::optional<WeightGuesses> link_weights(std::span<const Pair> pairs,
                                                    const Context& context) const = 0;
};

struct ProbeFitter {
  virtual ~ProbeFitter() = default;
  /// Tensors that it would otherwise compute on first use, and that belong in a saved model.
  virtual Tensors probes(const Context& context) const = 0;
};

}  // namespace graphkeel
