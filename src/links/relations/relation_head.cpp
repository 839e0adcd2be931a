#include "links/relations/relation_head.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "links/probability/link_rate.hpp"
#include "links/relations/complex_training.hpp"
#include "links/relations/triple_search.hpp"

namespace graphkeel {
namespace {

std::string ranker_prefix(Id relation) {
  return relation == kNone ? "shared/" : fmt::format("own/{}/", relation);
}

std::string calibrator_prefix(CalibratorKey key) {
  constexpr const char* kNames[] = {"missing", "first_event", "repeat", "new_node"};
  return fmt::format("calibrators/{}/{}/", kNames[static_cast<int>(key.first)], key.second);
}

/// The same link, as its other end asks it.
Answer from_far_end(const Schema& schema, const Answer& answer) {
  return {{answer.node, step_back(schema, answer.query.step)}, answer.query.node};
}

/// What a candidate's log odds owe to its number of such links.
float log_answer_popularity(const TripleFeatures& features, Step step, Id node) {
  const Step back = step_back(features.graph().schema, step);
  const RelationRules& rules = features.rules();
  const auto usual =
      static_cast<float>(rules.links[back]) / static_cast<float>(rules.askers[back] + 1);
  return std::log((1 + static_cast<float>(features.lists().answers({node, back}).size())) /
                  (1 + usual));
}

}  // namespace

OddsTerms odds_terms(const TripleFeatures& features, LinkQuery query) {
  const auto log_count = [](auto count) { return std::log1p(static_cast<float>(count)); };
  const std::size_t answers = features.lists().answers(query).size();
  return {0,
          0,
          1,
          log_count(answers),
          answers == 0 ? 1.0F : 0,
          std::log(features.role_fit(query).mean + 1e-3F),
          log_count(features.rules().links[query.step]) -
              log_count(features.rules().askers[query.step]),
          log_count(features.lists().degree(query.node)),
          log_count(features.recent(query)),
          is_timed(features.graph(), relation_in(query.step)) ? 1.0F : 0};
}

RelationParts::RelationParts(const Tensors& saved, const GraphData& graph)
    : complex(saved.under("complex/"), graph),
      long_rules(saved.under("long_rules/"), graph.schema),
      history_settings(saved.under(kHistorySettings)) {
  for (Id relation = kNone; relation < std::ssize(graph.schema.relations); ++relation) {
    const Tensors own = saved.under(ranker_prefix(relation));
    if (relation != kNone && own.all().empty()) continue;
    RelationRanker ranker{RankingNetwork(own, triple_feature_table())};
    const Array<Id>& features = ranker.network.features;
    if (features.empty() ||
        (relation == kNone && shared_feature_count(features) < std::ssize(features)))
      fail("The tensors under '{}' do not fit the graph.", ranker_prefix(relation));
    std::ranges::copy(own.span<float>("odds", std::ssize(ranker.odds)), ranker.odds.begin());
    rankers.emplace(relation, std::move(ranker));
  }
  step_odds = saved.vector<float>("step_odds", complex.steps.rows());
  const auto fitted = saved.span<float>("calibration", 2);
  calibration = {fitted[0], fitted[1]};
  const auto open = [&](CalibratorKey key) {
    Calibrator calibrator(saved.under(calibrator_prefix(key)));
    if (!calibrator.empty()) calibrators[key] = std::move(calibrator);
  };
  for (const LinkKind kind : {LinkKind::missing, LinkKind::first_event, LinkKind::repeat})
    open({kind, 0});
  for (Step step : steps_of(graph.schema)) open({LinkKind::of_new_node, step});
  both_ends = saved.has("both_ends");
  hidden_share = saved.span<double>("cut", 2)[0];
  span = saved.span<double>("cut", 2)[1];
}

Tensors RelationParts::tensors() const {
  Tensors saved;
  saved.merge(complex.tensors(), "complex/");
  saved.merge(long_rules.tensors(), "long_rules/");
  saved.merge(history_settings, kHistorySettings);
  for (const auto& [relation, ranker] : rankers) {
    saved.merge(ranker.network.tensors(), ranker_prefix(relation));
    saved.set(ranker_prefix(relation) + "odds", Array(ranker.odds.begin(), ranker.odds.end()));
  }
  saved.set("step_odds", step_odds);
  saved.set("calibration", Array{calibration.slope, calibration.intercept});
  for (const auto& [key, calibrator] : calibrators)
    saved.merge(calibrator.tensors(), calibrator_prefix(key));
  if (both_ends) saved.set("both_ends", Array<std::uint8_t>{1});
  saved.set("cut", Array{hidden_share, span});
  return saved;
}

float RelationParts::log_odds(Step step, const OddsTerms& terms) const {
  return std::inner_product(terms.begin(), terms.end(), ranker_of(relation_in(step)).odds.begin(),
                            step_odds[step]);
}

std::map<Id, Array<Id>> RelationParts::histories() const {
  std::map<Id, Array<Id>> features;
  for (const auto& [relation, ranker] : rankers) {
    if (relation != kNone) features[relation] = ranker.network.features;
  }
  return features;
}

RelationHead::RelationHead(GraphPtr graph, std::shared_ptr<const RelationParts> parts,
                           std::shared_ptr<const TripleFeatures> features)
    : graph_(std::move(graph)), parts_(std::move(parts)) {
  if (features) features_.get([&] { return std::move(features); });
}

const TripleFeatures& RelationHead::features(const Context& context) const {
  return *features_.get([&] {
    return std::make_shared<const TripleFeatures>(graph_, parts_->complex, parts_->long_rules,
                                                  parts_->histories(), context,
                                                  parts_->history_settings);
  });
}

std::vector<Ranking> RelationHead::scored(std::span<const LinkQuery> queries,
                                          std::span<const Array<Id>> given, Index count,
                                          const AnswerRule& rule, const Context& context) const {
  constexpr Index kShortlist = 200;
  const TripleFeatures& known = features(context);
  const Index listed = given.empty() ? std::max(kShortlist, count) : 0;
  std::vector<Ranking> all(queries.size());
  const Stopwatch clock;
  Index done = 0;
  for (const auto& of_step : queries_by_step(queries)) {
    const Step step = of_step.first;
    const Array<Id>& positions = of_step.second.positions;
    const Array<Id>& anchors = of_step.second.anchors;
    const RelationRanker& ranker = parts_->ranker_of(relation_in(step));
    const auto choose = [&](Index i, Array<Id> shortlist) {
      if (!given.empty()) shortlist = given[positions[i]];
      return shortlist;
    };
    const auto visit = [&](Index first, std::span<const Array<Id>> lists, View rows) {
      const Array<float> ranked = ranker.network.scores(rows, context);
      auto next = ranked.begin();
      for (Index i = 0; i < std::ssize(lists); ++i) {
        const float base = parts_->log_odds(step, odds_terms(known, {anchors[first + i], step}));
        Ranking answers;
        for (Id node : lists[i]) {
          const float shift = rule.popularity == 1 ? 0
                                                   : (rule.popularity - 1) *
                                                         log_answer_popularity(known, step, node);
          const float score = *next++ + shift;
          answers.push_back({node, base + ranker.odds[score < 0 ? 0 : 1] * score});
        }
        if (given.empty()) std::ranges::sort(answers, ranks_before);
        all[positions[first + i]].assign(answers.begin(),
                                         answers.begin() + std::min(count, std::ssize(answers)));
      }
      done += std::ssize(lists);
      context.report({"ranking", done, std::ssize(queries), clock.seconds()});
    };
    TripleSearch(known, ranker.network.features, step, rule, given.empty(), context)
        .describe(anchors, listed, choose, visit);
  }
  return all;
}

std::vector<Ranking> RelationHead::search(std::span<const LinkQuery> queries, Index count,
                                          const AnswerRule& rule, const Context& context) const {
  return scored(queries, {}, std::min<Index>(count, graph_->size()), rule, context);
}

Array<float> RelationHead::end_scores(std::span<const Answer> answers, float popularity,
                                      const Context& context) const {
  Array<Id> order = all_ids(std::ssize(answers));
  std::ranges::stable_sort(order, {}, [&](Id k) { return answers[k].query; });
  Array<LinkQuery> queries;
  std::vector<Array<Id>> given;
  for (Id k : order) {
    if (queries.empty() || queries.back() != answers[k].query) {
      queries.push_back(answers[k].query);
      given.emplace_back();
    }
    given.back().push_back(answers[k].node);
  }
  Array<float> all(answers.size());
  auto next = order.begin();
  for (const Ranking& list :
       scored(queries, given, std::ssize(answers), {.popularity = popularity}, context)) {
    for (const Scored& each : list) all[*next++] = each.score;
  }
  return all;
}

float RelationHead::mean_of_ends(const Answer& answer, float near, float far, float popularity,
                                 const Context& context) const {
  if (popularity == 1) return (near + far) / 2;
  // It is the answer's popularity that is to count less, from either end.
  const Step step = answer.query.step;
  return (near + far) / 2 + (popularity - 1) * parts_->ranker_of(relation_in(step)).odds[0] *
                                log_answer_popularity(features(context), step, answer.node) / 2;
}

void RelationHead::rescore(std::span<Answer> answers, float popularity,
                           const Context& context) const {
  if (!parts_->both_ends) return;
  Array<Answer> turned;
  for (const Answer& answer : answers) turned.push_back(from_far_end(graph_->schema, answer));
  const Array<float> far = end_scores(turned, 1, context);
  for (std::size_t k = 0; k < answers.size(); ++k)
    answers[k].score = mean_of_ends(answers[k], answers[k].score, far[k], popularity, context);
}

Array<float> RelationHead::scores(std::span<const Triple> triples, float popularity,
                                  const Context& context) const {
  Array<Answer> near;
  Array<Answer> far;
  Array<Id> two_ended;
  for (const auto [source, relation, target] : triples) {
    near.push_back({{source, 2 * relation}, target});
    if (!parts_->both_ends && graph_->schema.relations[relation].oriented()) continue;
    far.push_back(from_far_end(graph_->schema, near.back()));
    two_ended.push_back(static_cast<Id>(near.size() - 1));
  }
  Array<float> all = end_scores(near, popularity, context);
  const Array<float> of_far = end_scores(far, 1, context);
  for (auto next = of_far.begin(); Id k : two_ended)
    all[k] = mean_of_ends(near[k], all[k], *next++, popularity, context);
  return all;
}

Array<float> RelationHead::promise(std::span<const LinkQuery> queries,
                                   const Context& context) const {
  const TripleFeatures& known = features(context);
  Array<float> all(queries.size());
  context.for_each(std::ssize(queries), 4096, [&](Index k) { all[k] = known.promise(queries[k]); });
  return all;
}

CalibratorKey RelationHead::kind_of(Triple triple, const Context& context) const {
  const AnswerLists& lists = features(context).lists();
  if (is_timed(*graph_, triple.relation)) {
    const bool known = lists.has({triple.source, 2 * triple.relation}, triple.target);
    return {known ? LinkKind::repeat : LinkKind::first_event, 0};
  }
  for (const LinkEnd end : {LinkEnd::source, LinkEnd::target}) {
    const Id node = end == LinkEnd::source ? triple.source : triple.target;
    const CalibratorKey key = {LinkKind::of_new_node,
                               step_from(graph_->schema, triple.relation, end)};
    if (node >= first_new_ && lists.degree(node) == 0 && parts_->calibrators.contains(key))
      return key;
  }
  return {LinkKind::missing, 0};
}

Array<double> RelationHead::probabilities(std::span<const ScoredTriple> links, double missing_share,
                                          const Context& context) const {
  Array<double> chances;
  for (const auto [triple, score] : links) {
    const CalibratorKey kind = kind_of(triple, context);
    const auto found = parts_->calibrators.find(kind);
    const bool measured = found != parts_->calibrators.end() && score != kExcluded;
    const double rate =
        measured ? found->second.rate(score) : std::exp(std::min<double>(score, 30));
    if (kind.first != LinkKind::missing) {
      chances.push_back(measured ? std::min(rate, 1.0) : rate / (1 + rate));
    } else if (rows_of(*graph_, triple).empty()) {
      // The links that the graph lacks were among the fold's negatives, so odds are a density.
      chances.push_back(link_probability(rate / parts_->hidden_share, missing_share));
    } else {
      chances.push_back(1);
    }
  }
  return chances;
}

std::shared_ptr<const RelationHead> RelationHead::with_new_nodes(GraphPtr grown,
                                                                 const Context& context) const {
  if (grown->size() == graph_->size())
    return std::make_shared<const RelationHead>(std::move(grown), parts_);
  auto parts = std::make_shared<RelationParts>(parts_->tensors(), *graph_);
  const ConstView old = parts_->complex.own;
  parts->complex.own = Matrix(grown->size(), old.cols);
  std::copy_n(old.data, old.size(), parts->complex.own.row(0));
  ComplexTrainer(parts->complex, *grown, 0, context, graph_->size()).train(grown->lists());
  const auto head = std::make_shared<RelationHead>(std::move(grown), std::move(parts));
  head->first_new_ = first_new_;
  return head;
}

}  // namespace graphkeel
