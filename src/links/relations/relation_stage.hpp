// keel's answers about the links of a graph with several relations. See docs/keel.md.
#pragma once

#include <array>

#include "core/lazy.hpp"
#include "learn/statistics/calibration.hpp"
#include "links/relations/triple_features.hpp"
#include "links/relations/triple_predictor.hpp"
#include "links/rerank/ranking_network.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kRelationStage = "relations/";

/// The network's score below 0 and above it, a 1, and what tells whether a question lacks an answer
/// at all.
using OddsTerms = std::array<float, 10>;
OddsTerms odds_terms(const TripleFeatures& features, LinkQuery question, float score);

/// Ranks the answers of one relation, or of all that have no head of their own.
struct RelationHead {
  RankingNetwork network;
  /// Of the terms, for the log odds that a triple was among those that a cut hid.
  OddsTerms odds = {1, 1, -3};
};

/// All that is fitted.
struct RelationParts {
  RelationParts(ComplexModel trained, std::map<Id, RelationHead> ranking)
      : complex(std::move(trained)), heads(std::move(ranking)), step_odds(complex.steps.rows()) {}
  RelationParts(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  const RelationHead& head_of(Id relation) const {
    return heads.at(heads.contains(relation) ? relation : kNone);
  }
  /// The features of each relation that has its own head.
  std::map<Id, std::vector<Id>> histories() const;

  ComplexModel complex;
  std::map<Id, RelationHead> heads;  ///< by relation, and the shared one under kNone
  std::vector<float> step_odds;      ///< what each step adds to its head's log odds
  Calibration calibration;           ///< against random links of the same relation
  double hidden_share = 0;           ///< of the links that are no events, by a cut
  double span = 0;                   ///< of a cut's window of events, in the graph's units of time
};

class RelationStage final : public TriplePredictor {
 public:
  /// `features`, if given, are those of the graph and the parts.
  RelationStage(GraphPtr graph, std::shared_ptr<const RelationParts> parts,
                std::shared_ptr<const TripleFeatures> features = {});

  const RelationParts& parts() const { return *parts_; }

  /// A triple is scored as its source asks it; without a direction, as the mean of both ends.
  std::vector<float> scores(std::span<const Triple> triples, float popularity,
                            const Context& context) const override;
  std::vector<Ranking> search(std::span<const LinkQuery> questions, Index count,
                              const AnswerRule& rule, const Context& context) const override;

  /// For each question, the log odds of an answer before any is seen, up to a constant.
  std::vector<float> promise(std::span<const LinkQuery> questions, const Context& context) const;

  /// The missing links for each triple that has this score, if as many were missing as are known.
  /// Of an event, the chance of one within the span.
  double rate(Id relation, float score) const;

  /// For `grown`, which is this graph with more nodes or events. Old vectors do not move.
  std::shared_ptr<const RelationStage> with_new_nodes(GraphPtr grown, const Context& context) const;

 private:
  const TripleFeatures& features(const Context& context) const;
  /// Each question's candidates, with their scores: its `given` ones if there are any, and else a
  /// shortlist. Of a shortlist, only the best `count` are kept.
  std::vector<Ranking> scored(std::span<const LinkQuery> questions,
                              std::span<const std::vector<Id>> given, Index count,
                              const AnswerRule& rule, const Context& context) const;

  GraphPtr graph_;
  std::shared_ptr<const RelationParts> parts_;
  Lazy<std::shared_ptr<const TripleFeatures>> features_;
};

}  // namespace graphkeel
