// The data that a fit hides from itself, to decide when to stop, to fit its scorers and to
// calibrate.
#pragma once

#include <optional>

#include "core/effort.hpp"
#include "core/tensors.hpp"
#include "graph/hiding.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

/// Any part is empty when the graph has too little of its kind.
struct ValidationSet {
  /// Throws InputError unless `saved` is what tensors() gave for this graph.
  static ValidationSet from(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  bool empty() const { return links.empty() && attributes.empty() && labels.nodes.empty(); }

  Array<Id> link_rows;  // those that are hidden
  LabelledPairs links;
  LabelledPairs attributes;
  HeldLabels labels;
};

struct ValidationConfig {
  static ValidationConfig at(Effort effort);

  double share = 0.05;               ///< of the links, and of the attribute entries
  double reserved_share = 1.0 / 18;  ///< of the 90% that an evaluation leaves: 5% of the whole
  Index min_window = 1000;     ///< the latest events that are held back, however short the horizon
  double one_way_share = 0.5;  ///< as in split_links()
  double label_share = 0.2;
  Index min_cases = 10;  ///< fewer would steer training by noise
  Index max_cases = 20000;
  Index max_labels = 2000;
  Index attribute_negatives = 4;  ///< empty cells for each entry
  Index max_scorer_links = 4000;  ///< held back to the end, by a method that can use them untrained
  /// Under this share, so are all links and attribute entries: a second fold would prepare the
  /// whole graph anew to gain next to nothing.
  double negligible_share = 0.005;
  /// With fewer cases, and under a quarter of the usual number, what an earlier model fitted is
  /// kept.
  Index min_unseen_cases = 250;
};

/// The user's own validation links, which the graph lacks.
struct GivenLinks {
  Array<Triple> links = {};  ///< ascending
  double span = 0;           ///< from the graph's last event to the last of these; 0 without events
};

/// Kinds of held-back data that are never trained on. Evaluation reserves the kind that it tests,
/// so that its figures compare with published ones. The `val` labels of a split always are.
struct Reserve {
  bool links = false;
  bool attributes = false;
  LabelledPairs given_links = {};  // if any, they validate, and no link is taken from the graph
  GivenLinks val_links = {};       // likewise, but where they are many, some train a head's members
};

/// What a model that a fit starts from was trained on, and so cannot validate.
struct SeenData {
  const GraphData& graph;
  SharedArray<Pair> untrained_links;  // of that graph
  bool has_own_window = false;        // a hold_out_window() validates the links, so none is drawn
};

/// The tensor of a model that lists the links which its training never saw.
constexpr const char* kUntrainedLinks = "untrained_links";
SharedArray<Pair> untrained_links_of(const Tensors& model, const GraphData& graph);

ValidationSet draw_validation_set(const GraphView& graph, const Reserve& reserve,
                                  std::uint64_t seed, const std::optional<SeenData>& seen = {},
                                  const ValidationConfig& config = {});

/// Only the `val` labels of a split, and the links that `reserve` gives.
ValidationSet given_validation_set(const GraphData& graph, const Reserve& reserve = {});

/// A graph to train on, and what is hidden from it.
struct Fold {
  /// From the last event that it shows to the last that it hides; 0 without events.
  double span() const;

  GraphPtr graph;
  ValidationSet held = {};  ///< of a HoldOut: cases that are scored one by one

  GivenLinks taught = {};  ///< the user's links that train a head's members; `held` has the others

  // What a link head ranks. All lists ascend.
  Array<Triple> links = {};         ///< of events, those between nodes that were known before
  Array<Triple> tune = {};          ///< those of them that no member may train on
  Array<Id> new_nodes = {};         ///< they keep only their attributes
  Array<Triple> of_new_nodes = {};  ///< their links that are no events
};

/// Half 0 or 1 of the hidden attribute entries, each with its empty cells.
LabelledPairs half_of_cells(const LabelledPairs& cells, int half);

/// The folds that a method's training goes through. Nothing is trained on what they hide until the
/// heads' snapshot of the model is taken.
struct HoldOut {
  /// `first`, with only the kinds of data that `last` does not hide too.
  Fold ending_first() const;

  /// Whether all that is held back stays so while training lasts.
  bool single() const { return first.graph == last.graph && !first.held.empty(); }

  Fold first;        // until validation ends
  Fold last;         // for the rest of training
  GraphPtr shipped;  // the model's: all but what is reserved
};

/// With `to_the_end`, the last fold still hides the attribute entries and some links, so that the
/// finished model is tuned and scored on them. Events are never hidden from it.
HoldOut plan_hold_out(const GraphPtr& graph, ValidationSet held, const Reserve& reserve = {},
                      bool to_the_end = false, const ValidationConfig& config = {});

/// Hides the latest events from first to last, and nothing else. It holds nothing back if they are
/// too few.
HoldOut hold_out_window(const GraphPtr& graph, std::uint64_t seed, const ValidationConfig& config);

}  // namespace graphkeel
