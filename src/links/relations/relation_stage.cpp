#include "links/relations/relation_stage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "links/relations/complex_training.hpp"
#include "links/relations/step_search.hpp"

namespace graphkeel {
namespace {

std::string head_prefix(Id relation) {
  return relation == kNone ? "shared/" : fmt::format("own/{}/", relation);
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

OddsTerms odds_terms(const TripleFeatures& features, LinkQuery question, float score) {
  const auto log_count = [](auto count) { return std::log1p(static_cast<float>(count)); };
  const std::size_t answers = features.lists().answers(question).size();
  const bool of_events = features.graph().timed() &&
                         !features.graph().schema.relations[relation_in(question.step)].untimed;
  return {std::min(score, 0.0F),
          std::max(score, 0.0F),
          1,
          log_count(answers),
          answers == 0 ? 1.0F : 0,
          std::log(features.role_fit(question).mean + 1e-3F),
          log_count(features.rules().links[question.step]) -
              log_count(features.rules().askers[question.step]),
          log_count(features.lists().degree(question.node)),
          log_count(features.recent(question)),
          of_events ? 1.0F : 0};
}

RelationParts::RelationParts(const Tensors& saved, const GraphData& graph)
    : complex(saved.under("complex/"), graph) {
  for (Id relation = kNone; relation < std::ssize(graph.schema.relations); ++relation) {
    const Tensors own = saved.under(head_prefix(relation));
    if (relation != kNone && own.all().empty()) continue;
    RelationHead head{RankingNetwork(own, triple_feature_table())};
    const std::vector<Id>& features = head.network.features;
    if (features.empty() ||
        (relation == kNone && shared_feature_count(features) < std::ssize(features)))
      fail("The tensors under '{}' do not fit the graph.", head_prefix(relation));
    std::ranges::copy(own.span<float>("odds", std::ssize(head.odds)), head.odds.begin());
    heads.emplace(relation, std::move(head));
  }
  step_odds = saved.vector<float>("step_odds", complex.steps.rows());
  const auto fitted = saved.span<float>("calibration", 2);
  calibration = {fitted[0], fitted[1]};
  hidden_share = saved.span<double>("cut", 2)[0];
  span = saved.span<double>("cut", 2)[1];
}

Tensors RelationParts::tensors() const {
  Tensors saved;
  saved.merge(complex.tensors(), "complex/");
  for (const auto& [relation, head] : heads) {
    saved.merge(head.network.tensors(), head_prefix(relation));
    saved.set(head_prefix(relation) + "odds", std::vector(head.odds.begin(), head.odds.end()));
  }
  saved.set("step_odds", step_odds);
  saved.set("calibration", std::vector{calibration.slope, calibration.intercept});
  saved.set("cut", std::vector{hidden_share, span});
  return saved;
}

std::map<Id, std::vector<Id>> RelationParts::histories() const {
  std::map<Id, std::vector<Id>> features;
  for (const auto& [relation, head] : heads) {
    if (relation != kNone) features[relation] = head.network.features;
  }
  return features;
}

RelationStage::RelationStage(GraphPtr graph, std::shared_ptr<const RelationParts> parts,
                             std::shared_ptr<const TripleFeatures> features)
    : graph_(std::move(graph)), parts_(std::move(parts)) {
  if (features) features_.get([&] { return std::move(features); });
}

const TripleFeatures& RelationStage::features(const Context& context) const {
  return *features_.get([&] {
    return std::make_shared<const TripleFeatures>(graph_, AnswerLists(*graph_), parts_->complex,
                                                  parts_->histories(), context);
  });
}

std::vector<Ranking> RelationStage::scored(std::span<const LinkQuery> questions,
                                           std::span<const std::vector<Id>> given, Index count,
                                           const AnswerRule& rule, const Context& context) const {
  constexpr Index kShortlist = 200;
  constexpr Index kMaxProducts = 1'000'000'000;  // of questions and scanned nodes
  const TripleFeatures& known = features(context);
  const Index listed = given.empty() ? std::max(kShortlist, count + count / 2) : 0;
  const Index scanned =
      given.empty() ? std::clamp<Index>(kMaxProducts / (std::ssize(questions) + 1), 1000, 200'000)
                    : 0;
  std::vector<Ranking> all(questions.size());
  const Stopwatch clock;
  Index done = 0;
  for (const auto& of_step : positions_by_step(questions)) {
    const Step step = of_step.first;
    const std::vector<Id>& positions = of_step.second;
    const RelationHead& head = parts_->head_of(relation_in(step));
    std::vector<Id> anchors;
    for (Id k : positions) anchors.push_back(questions[k].node);
    const auto choose = [&](Index i, std::vector<Id> shortlist) {
      if (!given.empty()) shortlist = given[positions[i]];
      return shortlist;
    };
    const auto visit = [&](Index first, std::span<const std::vector<Id>> lists, View rows) {
      const std::vector<float> ranked = head.network.scores(rows, context);
      auto next = ranked.begin();
      for (Index i = 0; i < std::ssize(lists); ++i) {
        const OddsTerms terms = odds_terms(known, {anchors[first + i], step}, 0);
        const float base = std::inner_product(terms.begin(), terms.end(), head.odds.begin(),
                                              parts_->step_odds[step]);
        Ranking answers;
        for (Id node : lists[i]) {
          const float shift = rule.popularity == 1 ? 0
                                                   : (rule.popularity - 1) *
                                                         log_answer_popularity(known, step, node);
          const float score = *next++ + shift;
          answers.push_back({node, base + head.odds[score < 0 ? 0 : 1] * score});
        }
        if (given.empty()) std::ranges::sort(answers, ranks_before);
        all[positions[first + i]].assign(answers.begin(),
                                         answers.begin() + std::min(count, std::ssize(answers)));
      }
      done += std::ssize(lists);
      context.report({"ranking", done, std::ssize(questions), clock.seconds()});
    };
    StepSearch(known, step, rule, scanned, context)
        .describe(anchors, listed, head.network.features, choose, visit);
  }
  return all;
}

std::vector<Ranking> RelationStage::search(std::span<const LinkQuery> questions, Index count,
                                           const AnswerRule& rule, const Context& context) const {
  return scored(questions, {}, std::min<Index>(count, graph_->size()), rule, context);
}

std::vector<float> RelationStage::scores(std::span<const Triple> triples, float popularity,
                                         const Context& context) const {
  std::vector<std::tuple<LinkQuery, Id, Id>>
      asked;  // with the candidate, and the triple's position
  const auto ends_of = [&](Id k) {
    return graph_->schema.relations[triples[k].relation].oriented() ? 1.0F : 2.0F;
  };
  for (Id k = 0; k < std::ssize(triples); ++k) {
    const auto [source, relation, target] = triples[k];
    asked.emplace_back(LinkQuery{source, 2 * relation}, target, k);
    if (ends_of(k) == 2) asked.emplace_back(LinkQuery{target, 2 * relation}, source, k);
  }
  std::ranges::sort(asked);
  std::vector<LinkQuery> questions;
  std::vector<std::vector<Id>> given;
  for (const auto& [question, node, position] : asked) {
    if (questions.empty() || questions.back() != question) {
      questions.push_back(question);
      given.emplace_back();
    }
    given.back().push_back(node);
  }
  std::vector<float> all(triples.size());
  auto next = asked.begin();
  for (const Ranking& answers :
       scored(questions, given, std::ssize(asked), {.popularity = popularity}, context)) {
    for (const Scored& answer : answers) {
      const Id position = std::get<2>(*next++);
      all[position] += answer.score / ends_of(position);
    }
  }
  return all;
}

std::vector<float> RelationStage::promise(std::span<const LinkQuery> questions,
                                          const Context& context) const {
  const TripleFeatures& known = features(context);
  std::vector<float> all(questions.size());
  context.for_each(std::ssize(questions), 4096, [&](Index k) {
    // A rule that fires on a neighbour promises more than anything that the node's counts say.
    const LinkQuery question = questions[k];
    float rule = 0;
    for (auto [list, last] = known.lists().lists_of(question.node); list < last; ++list) {
      const Step other = known.lists().question(list).step;
      const float confidence = known.rules().pair(question.step, other);
      if (other != question.step && confidence > rule &&
          !std::ranges::includes(known.lists().answers(question), known.lists().answers(list)))
        rule = confidence;
    }
    const auto answers = static_cast<float>(known.lists().answers(question).size());
    all[k] = std::log(100 * rule + (answers + known.role_fit(question).mean) +
                      16 * known.recent(question) + 1e-6F);
  });
  return all;
}

double RelationStage::rate(Id relation, float score) const {
  // The links that the graph lacks were among the cut's wrong answers, so odds are a density.
  const double odds = std::exp(std::min<double>(score, 30));
  const bool of_events = graph_->timed() && !graph_->schema.relations[relation].untimed;
  return of_events ? odds / (1 + odds) : odds / parts_->hidden_share;
}

std::shared_ptr<const RelationStage> RelationStage::with_new_nodes(GraphPtr grown,
                                                                   const Context& context) const {
  if (grown->size() == graph_->size())
    return std::make_shared<const RelationStage>(std::move(grown), parts_);
  auto parts = std::make_shared<RelationParts>(parts_->tensors(), *graph_);
  const ConstView old = parts_->complex.own;
  parts->complex.own = Matrix(grown->size(), old.cols);
  std::copy_n(old.data, old.size(), parts->complex.own.row(0));
  ComplexTrainer(parts->complex, *grown, 0, context, graph_->size()).train(AnswerLists(*grown));
  return std::make_shared<const RelationStage>(std::move(grown), std::move(parts));
}

}  // namespace graphkeel
