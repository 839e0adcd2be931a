// keel's answers about the links of a graph with several relations. See docs/relations.md.
#pragma once

#include <array>

#include "core/lazy.hpp"
#include "learn/stack/calibrator.hpp"
#include "learn/statistics/calibration.hpp"
#include "links/link_head.hpp"
#include "links/relations/triple_features.hpp"
#include "links/stack/ranking_network.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kRelationHead = "relations/";

/// The network's score below 0 and above it, a 1, and what tells whether a query lacks an answer
/// at all. odds_terms() leaves the first two at 0.
using OddsTerms = std::array<float, 10>;
OddsTerms odds_terms(const TripleFeatures& features, LinkQuery query);

/// Ranks the answers of one relation, or of all that have no ranker of their own.
struct RelationRanker {
  RankingNetwork network;
  /// Of the terms, for the log odds that a triple was among those that a fold hid.
  OddsTerms odds = {1, 1, -3};
};

/// What a link's probability is about. Each kind has its own calibrator.
enum class LinkKind : std::uint8_t {
  missing,      ///< a link that is no event: the graph lacks it by chance
  first_event,  ///< the first event of its triple, within the span
  repeat,       ///< a further one
  of_new_node,  ///< a link that is no event, of a node that came with attributes alone
};

/// A kind of link, and for `of_new_node` the step from that node.
using CalibratorKey = std::pair<LinkKind, Step>;

/// All that is fitted.
struct RelationParts {
  RelationParts(ComplexModel trained, std::map<Id, RelationRanker> ranking)
      : complex(std::move(trained)), rankers(std::move(ranking)), step_odds(complex.steps.rows()) {}
  RelationParts(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  const RelationRanker& ranker_of(Id relation) const {
    return rankers.at(rankers.contains(relation) ? relation : kNone);
  }
  float log_odds(Step step, const OddsTerms& terms) const;
  /// The features of each relation that has its own ranker.
  std::map<Id, Array<Id>> histories() const;

  ComplexModel complex;
  LongRules long_rules;
  Tensors history_settings;
  std::map<Id, RelationRanker> rankers;  ///< by relation, and the shared one under kNone
  Array<float> step_odds;                ///< what each step adds to its ranker's log odds
  Calibration calibration;               ///< against random links of the same relation
  /// From a link's score. For `missing`, to its odds of being hidden by a fold; else to its chance.
  /// Where there is none, the score is taken for the log odds.
  std::map<CalibratorKey, Calibrator> calibrators;
  /// Whether a link's score is the mean of its scores from both ends. If not, it is that from the
  /// end that asks, and the mean only where a link without a direction is given whole.
  bool both_ends = true;
  double hidden_share = 0;  ///< of the links that are no events, by a fold
  double span = 0;          ///< of a fold's window of events, in the graph's units of time
};

class RelationHead final : public LinkHead {
 public:
  /// `features`, if given, are those of the graph and the parts.
  RelationHead(GraphPtr graph, std::shared_ptr<const RelationParts> parts,
               std::shared_ptr<const TripleFeatures> features = {});

  const RelationParts& parts() const { return *parts_; }
  const RelationRules& rules(const Context& context) const { return features(context).rules(); }

  Array<float> scores(std::span<const Triple> triples, float popularity,
                      const Context& context) const override;
  std::vector<Ranking> search(std::span<const LinkQuery> queries, Index count,
                              const AnswerRule& rule, const Context& context) const override;
  void rescore(std::span<Answer> answers, float popularity, const Context& context) const override;

  const Calibration& calibration() const override { return parts_->calibration; }
  Array<double> probabilities(std::span<const ScoredTriple> links, double missing_share,
                              const Context& context) const override;
  bool has_measured_probabilities() const override { return true; }
  double span() const override { return parts_->span; }
  Array<float> promise(std::span<const LinkQuery> queries, const Context& context) const override;

  CalibratorKey kind_of(Triple triple, const Context& context) const;

  /// For `grown`, which is this graph with more nodes or events. Old vectors do not move.
  std::shared_ptr<const RelationHead> with_new_nodes(GraphPtr grown, const Context& context) const;

 private:
  const TripleFeatures& features(const Context& context) const;
  /// Each query's candidates, with their scores: its `given` ones if there are any, and else a
  /// shortlist. Of a shortlist, only the best `count` are kept.
  std::vector<Ranking> scored(std::span<const LinkQuery> queries, std::span<const Array<Id>> given,
                              Index count, const AnswerRule& rule, const Context& context) const;
  /// The score of each answer from the end that asks.
  Array<float> end_scores(std::span<const Answer> answers, float popularity,
                          const Context& context) const;
  /// The score of the answer's link, from those of its `near` and `far` ends.
  float mean_of_ends(const Answer& answer, float near, float far, float popularity,
                     const Context& context) const;

  GraphPtr graph_;
  Id first_new_ = graph_->size();  // the nodes from here on came after the fit
  std::shared_ptr<const RelationParts> parts_;
  Lazy<std::shared_ptr<const TripleFeatures>> features_;
};

}  // namespace graphkeel
