#include "links/relations/relation_calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/hiding.hpp"
#include "learn/stack/choices.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {
namespace {

/// The terms of each answer, from its network's score.
Array<OddsTerms> terms_of(const TripleFeatures& features, std::span<const WeightedAnswer> answers) {
  Array<OddsTerms> all;
  for (std::size_t k = 0; k < answers.size(); ++k) {
    const Answer& answer = answers[k].answer;
    const bool same = k > 0 && answers[k - 1].answer.query == answer.query;
    OddsTerms terms = same ? all.back() : odds_terms(features, answer.query);
    terms[0] = std::min(answer.score, 0.0F);
    terms[1] = std::max(answer.score, 0.0F);
    all.push_back(terms);
  }
  return all;
}

/// Turns the networks' scores into log odds.
void apply_odds(const TripleFeatures& features, const RelationParts& parts,
                std::span<WeightedAnswer> answers) {
  const Array<OddsTerms> terms = terms_of(features, answers);
  for (std::size_t k = 0; k < answers.size(); ++k)
    answers[k].answer.score = parts.log_odds(answers[k].answer.query.step, terms[k]);
}

/// All hidden answers, and about `count` of the others: as many from each doubling of their rank.
Array<WeightedAnswer> thinned(std::span<const WeightedAnswer> answers, Index count,
                              Random& random) {
  constexpr double kRankOffset = 20;
  Array<WeightedAnswer> kept;
  Array<WeightedAnswer> others;
  for (const WeightedAnswer& each : answers) (each.hidden ? kept : others).push_back(each);
  std::ranges::stable_sort(others, std::greater(),
                           [](const WeightedAnswer& each) { return each.answer.score; });
  Array<double> importance;
  double rank = kRankOffset;
  for (const WeightedAnswer& each : others) {
    rank += each.weight;
    importance.push_back(each.weight / rank);
  }
  for (const auto& [k, weight] : sample_by_importance(importance, count, random))
    kept.push_back({others[k].answer, false, weight * others[k].weight});
  return kept;
}

void fit_ranker_odds(const TripleFeatures& features, std::span<const WeightedAnswer> answers,
                     OddsTerms& odds, std::span<float> step_odds) {
  constexpr double kPull = 2;      // towards the prior
  constexpr double kStepPull = 4;  // of a step's offset, towards 0
  constexpr std::size_t kOne = 2;  // the term that is always 1
  double hits = 0;
  double of_hits = 0;
  for (const WeightedAnswer& each : answers) {
    hits += each.hidden ? 1 : 0;
    of_hits += each.hidden ? each.weight : 0;
  }
  if (hits == 0) return;
  const Array<OddsTerms> terms = terms_of(features, answers);
  const auto weight_of = [&](const WeightedAnswer& each) { return each.weight * hits / of_hits; };

  // The members are the network's two halves. The Stack's base is the prior's intercept.
  Array<Choices::Term> priors;
  for (std::size_t k = 0; k < odds.size(); ++k)
    priors.push_back({k == kOne ? 0 : odds[k], k > kOne});
  Choices choices(std::move(priors));
  for (std::size_t k = 0; k < answers.size(); ++k) {
    std::array<float, OddsTerms().size() + 1> yes = {};
    const auto no = yes;
    std::ranges::copy(terms[k], yes.begin());
    yes.back() = odds[kOne];
    choices.add_chosen(answers[k].hidden ? yes : no, 0, weight_of(answers[k]));
    choices.add_other(answers[k].hidden ? no : yes);
  }
  const Stack stack = choices.fit(kPull);
  const float intercept = stack.base * odds[kOne];
  std::ranges::copy(stack.members, odds.begin());
  odds[kOne] = intercept;
  // The order is the network's, however little it knows.
  for (const int slope : {0, 1}) odds[slope] = std::max(odds[slope], 0.05F);

  // Each step's offset then has as many of its answers expected to be hidden as are.
  std::map<Step, ConditionalLogit> by_step;
  for (std::size_t k = 0; k < answers.size(); ++k) {
    const float yes = answers[k].hidden ? 1 : 0;
    const double log_odds = std::inner_product(terms[k].begin(), terms[k].end(), odds.begin(), 0.0);
    ConditionalLogit& cases = by_step.try_emplace(answers[k].answer.query.step, 1).first->second;
    cases.add_chosen(std::array{yes}, weight_of(answers[k]));
    cases.add_other(std::array{1 - yes}, std::exp((1 - 2 * yes) * log_odds));
  }
  for (const auto& [step, cases] : by_step)
    step_odds[step] = cases.fit(std::array{0.0F}, kStepPull)[0];
}

/// The link's own score for each of `answers`, whose scores are from one end.
WeightedScores rescored(const RelationHead& head, std::span<const WeightedAnswer> answers,
                        const Context& context) {
  Array<Answer> plain;
  for (const WeightedAnswer& each : answers) plain.push_back(each.answer);
  head.rescore(plain, 1, context);
  WeightedScores scores;
  for (std::size_t k = 0; k < answers.size(); ++k) scores.add(plain[k].score, answers[k].weight);
  return scores;
}

Calibrator calibrator_of(const WeightedScores& hits, WeightedScores negatives, LinkKind kind) {
  for (std::size_t k = 0; k < hits.scores.size(); ++k)
    negatives.add(hits.scores[k], hits.weights[k]);
  CalibratorConfig config = {.odds = kind == LinkKind::missing};
  // Attributes often allow a few answers and rule out the rest, and smoothing would blur that.
  if (kind == LinkKind::of_new_node) config.smoothness = 1;
  return Calibrator::fit(hits, negatives, config);
}

/// By kind, the scores of a sample of the links that are neither hidden nor `known`.
std::map<CalibratorKey, WeightedScores> negatives_by_kind(const RelationHead& head,
                                                          std::span<const WeightedAnswer> answers,
                                                          const AnswerLists& known, Index count,
                                                          Random& random, const Context& context) {
  std::map<CalibratorKey, Array<WeightedAnswer>> kinds;
  for (const auto& [answer, hidden, weight] : answers) {
    // A link answers a query from each of its ends.
    if (!hidden && !known.has(answer.query, answer.node))
      kinds[head.kind_of(answer.triple(), context)].push_back({answer, false, weight / 2});
  }
  std::map<CalibratorKey, WeightedScores> scores;
  for (const auto& [key, of_kind] : kinds)
    scores[key] = rescored(head, thinned(of_kind, count, random), context);
  return scores;
}

struct NewNodeScores {
  WeightedScores hits, negatives;
};

/// By step, the scores of the links of the fold's new nodes, and of a sample of their other
/// answers.
std::map<CalibratorKey, NewNodeScores> new_node_scores(const RelationHead& head,
                                                       FoldQueries& queries, Index count,
                                                       Random& random, const Context& context) {
  constexpr Index kFewest = 100;
  std::map<Step, Array<WeightedAnswer>> by_step;
  for (const auto& [relation, ranker] : head.parts().rankers) {
    Array<WeightedAnswer> answers = queries.sample_answers_of_new_nodes(relation);
    apply_odds(*queries.features(), head.parts(), answers);
    for (const WeightedAnswer& each : answers) by_step[each.answer.query.step].push_back(each);
  }
  std::map<CalibratorKey, NewNodeScores> scores;
  for (const auto& [step, answers] : by_step) {
    const Array<WeightedAnswer> kept =
        thinned(answers, std::max(kFewest, count / std::ssize(by_step)), random);
    const WeightedScores all = rescored(head, kept, context);
    NewNodeScores& own = scores[{LinkKind::of_new_node, step}];
    for (std::size_t k = 0; k < kept.size(); ++k)
      (kept[k].hidden ? own.hits : own.negatives).add(all.scores[k], all.weights[k]);
  }
  return scores;
}

}  // namespace

AnswerSample fit_odds(FoldQueries& queries, RelationParts& parts, Random& random) {
  constexpr Index kNegatives = 25'000;
  AnswerSample sampled;
  for (auto& [relation, ranker] : parts.rankers) {
    sampled.queries[relation] = queries.sample_queries(relation);
    Array<WeightedAnswer> answers = queries.sample_answers(sampled.queries[relation], relation);
    fit_ranker_odds(*queries.features(), thinned(answers, kNegatives, random), ranker.odds,
                    parts.step_odds);
    apply_odds(*queries.features(), parts, answers);
    sampled.answers.insert(sampled.answers.end(), answers.begin(), answers.end());
  }
  return sampled;
}

void fit_calibrators(const RelationHead& head, const Fold& fold, const AnswerSample& sampled,
                     const Array<Triple>& tested, RelationParts& parts, Random& random,
                     const RelationFitConfig& config, const Context& context) {
  struct Kind {
    double hidden = 0;
    Array<Triple> hits;
  };
  std::map<CalibratorKey, Kind> kinds;
  const auto kind_of = [&](Triple triple) -> Kind& { return kinds[head.kind_of(triple, context)]; };
  for (const Triple link : fold.links) ++kind_of(link).hidden;
  for (const Triple link : fold.tune) kind_of(link).hits.push_back(link);
  // Tested events are part of the fold's window. Other tested links are not missing in the end.
  for (const Triple link : tested) {
    if (!is_timed(*fold.graph, link.relation)) continue;
    ++kind_of(link).hidden;
    kind_of(link).hits.push_back(link);
  }
  auto negatives = negatives_by_kind(head, sampled.answers, AnswerLists(*fold.graph, tested),
                                     config.tune_negatives, random, context);
  for (auto& [key, kind] : kinds) {
    const Array<Triple> links = sample(std::move(kind.hits), config.split.max_tune_links, random);
    if (links.empty()) continue;
    const WeightedScores hits = {
        head.scores(links, 1, context),
        Array<double>(links.size(), kind.hidden / static_cast<double>(links.size()))};
    parts.calibrators[key] = calibrator_of(hits, std::move(negatives[key]), key.first);
  }
}

void move_calibrators(const RelationHead& head, FoldQueries& whole, const AnswerSample& sampled,
                      RelationParts& parts, Random& random, const RelationFitConfig& config,
                      const Context& context) {
  Array<WeightedAnswer> answers;
  for (const auto& [ranker, asked] : sampled.queries)
    std::ranges::copy(whole.sample_answers(asked, ranker), std::back_inserter(answers));
  std::erase_if(answers, [&](const WeightedAnswer& each) {
    return whole.allowed()[each.answer.query.node] == 0;
  });
  apply_odds(*whole.features(), parts, answers);
  auto negatives =
      negatives_by_kind(head, answers, whole.hidden(), config.tune_negatives, random, context);
  for (auto& [key, scores] : new_node_scores(head, whole, config.tune_negatives, random, context))
    negatives[key] = std::move(scores.negatives);
  for (auto& [key, calibrator] : parts.calibrators) {
    if (!negatives[key].scores.empty()) calibrator = calibrator.moved_to(negatives[key]);
  }
}

void fit_new_node_calibrators(const RelationHead& head, FoldQueries& queries, RelationParts& parts,
                              Random& random, const RelationFitConfig& config,
                              const Context& context) {
  for (auto& [key, scores] :
       new_node_scores(head, queries, config.tune_negatives, random, context)) {
    if (!scores.hits.scores.empty())
      parts.calibrators[key] = calibrator_of(scores.hits, std::move(scores.negatives), key.first);
  }
}

Calibration fit_calibration(const RelationHead& head, const FoldQueries& queries,
                            Array<Triple> positives, Random& random, const Context& context) {
  constexpr std::size_t kFewest = 10;
  constexpr Index kMost = 150;
  const GraphData& graph = *queries.fold().graph;
  const std::vector<Array<Id>> types = nodes_by_type(graph);
  const auto any_of_type = [&](NodeType type) {
    return types[type][random.below(std::ssize(types[type]))];
  };
  positives = sample(std::move(positives), kMost, random);
  Array<Triple> negatives;
  for (const Triple link : positives) {
    const LinkQuery query = {any_of_type(graph.type_of(link.source)), 2 * link.relation};
    const Id node = any_of_type(graph.type_of(link.target));
    if (node != query.node && !queries.hidden().has(query, node) &&
        !queries.features()->lists().has(query, node))
      negatives.push_back(query.answered_by(node));
  }
  if (negatives.size() < kFewest) return {};
  return Calibration::fit(head.scores(positives, 1, context), head.scores(negatives, 1, context));
}

}  // namespace graphkeel
