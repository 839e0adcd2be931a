// The named features that rank the answers to a query about a typed link.
#pragma once

#include <map>

#include "links/features/history_features.hpp"
#include "links/relations/complex.hpp"
#include "links/relations/typed_walks.hpp"

namespace graphkeel {

/// Those of any triple, then the history features of its relation alone.
const std::vector<HistoryFeature>& triple_feature_table();

/// Those that apply to the graph. With a relation, also the history features of that.
Array<Id> triple_features_for(const GraphData& graph, Id relation = kNone);

/// What the features are computed from: the visible links, and vectors that were trained on them.
class TripleFeatures {
 public:
  /// `histories` has the features of each relation that has some of its own. The model must
  /// outlive it.
  TripleFeatures(GraphPtr graph, const ComplexModel& model, LongRules long_rules,
                 const std::map<Id, Array<Id>>& histories, const Context& context,
                 const Tensors& history_settings = {});

  const GraphView& graph() const { return *graph_; }
  const AnswerLists& lists() const { return lists_; }
  const RelationRules& rules() const { return rules_; }
  const LongRules& long_rules() const { return long_rules_; }
  const ComplexModel& model() const { return model_; }
  ConstView vectors() const { return vectors_; }
  /// Null unless the relation has features of its own.
  const HistoryFeatures* history(Id relation) const;

  /// Its answers. Events count half for each sixteenth of all events that came after them.
  float recent(LinkQuery query) const;

  struct RoleFit {
    float mean, least;
  };
  /// The chance that the node takes the step, by each of its other steps.
  RoleFit role_fit(LinkQuery query) const;

  /// The `allowed` nodes, by how often and how recently each answers the step. Degrees break ties.
  Array<Id> by_popularity(Step step, Allowed allowed) const;

  /// The log odds that the query has a missing answer, up to a constant, without a search.
  float promise(LinkQuery query) const;

  /// What a query's candidates share.
  struct Asked {
    LinkQuery query;
    const TypedWalks& walks;
    const float* vector;  ///< from ComplexModel::ask()
    float log_sum;        ///< of exp(score), over its type
  };
  /// Fills the columns of `features` that are not history features, in a row for each candidate.
  void fill(const Asked& asked, std::span<const Id> candidates, std::span<const Id> features,
            View rows) const;

 private:
  GraphPtr graph_;
  const AnswerLists& lists_;
  RelationRules rules_;
  LongRules long_rules_;
  const ComplexModel& model_;
  CodedAttributes coded_;
  Matrix vectors_;
  Array<float> lengths_;                    // of those
  std::span<const float> ages_;             // a row each
  Array<float> recent_;                     // a list each
  std::vector<Lazy<Array<Id>>> answering_;  // each step, the most popular first
  Lazy<Array<Id>> by_degree_;
  std::map<Id, std::unique_ptr<HistoryFeatures>> histories_;
};

/// How many of these ascending features are not history features.
Index shared_feature_count(std::span<const Id> features);

}  // namespace graphkeel
