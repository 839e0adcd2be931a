// The named features that the reranker reads. All come from the links alone, so any fold of the
// graph gives them without a new fit.
#pragma once

#include <string>

#include "links/features/ease.hpp"
#include "links/features/transitions.hpp"
#include "links/features/walks.hpp"

namespace graphkeel {

/// Among a head's tensors, the prefix of what its HistoryFeatures are given on any graph.
constexpr const char* kHistorySettings = "history/";

/// Those of every source.
const std::vector<HistoryFeature>& history_feature_table();

/// Its place in the table, or kNone.
Id find_history_feature(std::string_view name);

/// Those that apply to this graph, but for the names in `left_out`.
Array<Id> history_features_for(const GraphData& graph,
                               const std::vector<std::string>& left_out = {});

class HistoryFeatures {
 public:
  /// It computes only what `features` need. `prepared` is empty, or what tensors() gave.
  HistoryFeatures(GraphPtr graph, Array<Id> features, const Context& context,
                  const Tensors& prepared = {});

  /// Of a view that is laid_over() the graph of `base`, which must outlive it.
  HistoryFeatures(const HistoryFeatures& base, GraphPtr laid);

  /// What is most expensive to compute.
  Tensors tensors() const;

  /// An estimate of the peak of making them all.
  static Index bytes(const GraphData& graph);

  const GraphView& graph() const { return *graph_; }
  const LinkHistory& history() const { return *history_; }
  const Walks& walks() const { return *prepared<Walks>(); }
  /// Null unless a feature reads it.
  const Ease* ease() const { return prepared<Ease>(); }
  /// Likewise.
  const Transitions* transitions() const { return prepared<Transitions>(); }

  /// The pair with its source first. Of an undirected pair, that is the end with fewer links.
  Pair oriented(Pair pair) const;

  /// pairs x features, padded with zeros to whole Lanes. Runs of pairs that share an end are quick.
  Matrix of(std::span<const Pair> pairs, const Context& context) const;

 private:
  struct Part {
    std::string prefix;  // of its tensors
    ChosenColumns columns;
    std::shared_ptr<const PreparedLinkFeatures> features;
  };

  template <class Features>
  const Features* prepared() const {
    for (const Part& part : parts_) {
      if (const auto* found = dynamic_cast<const Features*>(part.features.get())) return found;
    }
    return nullptr;
  }
  void fill(Id anchor, std::span<const Pair> pairs, View rows) const;

  Index padded_width() const;
  /// Pairs that follow one another and share an end are filled together.
  Matrix of_runs(std::span<const Pair> pairs, const Context& context) const;

  GraphPtr graph_;
  Index width_;
  std::unique_ptr<const LinkHistory> history_;  // the parts refer to it, so it never moves
  std::vector<Part> parts_;
};

}  // namespace graphkeel
