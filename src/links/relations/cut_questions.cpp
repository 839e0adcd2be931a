#include "links/relations/cut_questions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"
#include "learn/statistics/conditional_logit.hpp"
#include "links/relations/step_search.hpp"

namespace graphkeel {
namespace {

std::vector<Triple> unknown_among(std::span<const Triple> triples, const AnswerLists& known) {
  std::vector<Triple> rest;
  std::ranges::copy_if(triples, std::back_inserter(rest), [&](Triple triple) {
    return !known.has({triple.source, 2 * triple.relation}, triple.target);
  });
  return rest;
}

struct OddsCase {
  OddsTerms terms;
  bool hidden;
  double count;  // that it stands for
};

/// What to add to the log odds, so that as many cases are expected to be hidden as are. It is
/// shrunk towards 0.
float offset_for(std::span<const OddsCase> cases, const OddsTerms& odds) {
  constexpr double kPull = 4;
  constexpr int kSteps = 5;
  double offset = 0;
  for (int step = 0; step < kSteps; ++step) {
    double slope = kPull * offset;
    double curve = kPull;
    for (const auto& [terms, hidden, count] : cases) {
      const double chance =
          1 / (1 + std::exp(-std::inner_product(terms.begin(), terms.end(), odds.begin(), offset)));
      slope += count * (chance - (hidden ? 1 : 0));
      curve += count * chance * (1 - chance);
    }
    offset -= std::clamp(slope / curve, -1.0, 1.0);
  }
  return static_cast<float>(offset);
}

}  // namespace

CutQuestions::CutQuestions(const TripleFeatures& features, const RelationParts& parts,
                           std::span<const Triple> hidden, Random random,
                           const RelationFitConfig& config, const Context& context)
    : features_(features),
      graph_(features.graph()),
      parts_(parts),
      random_(random),
      config_(config),
      context_(context),
      all_(graph_, hidden),
      new_(graph_, unknown_among(hidden, features.lists())),
      exists_(predictable_nodes(graph_)) {}

bool CutQuestions::belongs(Step step, Id head) const {
  return (parts_.heads.contains(relation_in(step)) ? relation_in(step) : kNone) == head;
}

bool CutQuestions::is_of_events(Step step) const {
  return graph_.timed() && !graph_.schema.relations[relation_in(step)].untimed;
}

std::vector<LinkQuery> CutQuestions::answered(const AnswerLists& answers, Id head) const {
  std::vector<LinkQuery> questions;
  for (Id list = 0; list < answers.size(); ++list) {
    if (belongs(answers.question(list).step, head)) questions.push_back(answers.question(list));
  }
  return questions;
}

std::vector<LinkQuery> CutQuestions::set_aside() {
  for (Id list : sample(all_ids(new_.size()),
                        std::min<Index>(new_.size() / 4, config_.test_questions), random_))
    aside_.push_back(new_.question(list));
  std::ranges::sort(aside_);
  return aside_;
}

void CutQuestions::describe(std::span<const LinkQuery> questions, Id head, bool with_known,
                            const Visitor& visit) {
  constexpr Index kScanned = 50'000;
  const AnswerLists& answers = with_known ? all_ : new_;
  const AnswerRule rule = {exists_, with_known};
  const std::uint64_t seed = random_.word();
  for (const auto& of_step : positions_by_step(questions)) {
    const std::vector<Id>& positions = of_step.second;
    const StepSearch search(features_, of_step.first, rule, kScanned, context_);
    std::vector<Id> anchors;
    for (Id k : positions) anchors.push_back(questions[k].node);
    std::vector<std::vector<double>> counts(anchors.size());
    std::vector<Index> rights(anchors.size());
    const auto choose = [&](Index i, const std::vector<Id>& shortlist) {
      const LinkQuery question = questions[positions[i]];
      Random random(seed, "relation question", positions[i]);
      const std::span<const Id> right = answers.answers(question);
      std::vector<Id> nodes =
          sample(std::vector(right.begin(), right.end()), config_.max_right, random);
      rights[i] = std::ssize(nodes);
      counts[i].assign(nodes.size(), 1);
      const auto accepts = [&](Id other) { return search.accepts(question.node, other); };
      for (const SampledCandidate& wrong :
           sample_shortlist(shortlist, search.pool(), accepts, random)) {
        if (answers.has(question, wrong.id)) continue;
        nodes.push_back(wrong.id);
        counts[i].push_back(wrong.weight);
      }
      return nodes;
    };
    search.describe(anchors, config_.shortlist, parts_.heads.at(head).network.features, choose,
                    [&](Index first, std::span<const std::vector<Id>> lists, View rows) {
                      for (Index i = first, row = 0; i < first + std::ssize(lists);
                           row += std::ssize(counts[i++]))
                        visit(positions[i], rights[i], counts[i],
                              rows.slice(row, std::ssize(counts[i])));
                    });
  }
}

void CutQuestions::add_examples(Id head, Index count, std::vector<RankingExample>& examples) {
  for (const bool with_known : {false, true}) {
    std::vector<LinkQuery> questions = answered(with_known ? all_ : new_, head);
    std::erase_if(questions, [&](LinkQuery question) {
      return std::ranges::binary_search(aside_, question) ||
             (with_known && !is_of_events(question.step));
    });
    const double share =
        with_known ? config_.repeat_share : (graph_.timed() ? 1 - config_.repeat_share : 1);
    const Index wanted = std::llround(share * static_cast<double>(count));
    random_.shuffle(questions);
    // The targets of such a relation often outnumber its sources, and are asked about less.
    if (head != kNone) {
      const auto is_outgoing = [](LinkQuery question) { return !is_incoming(question.step); };
      const std::span incoming(
          std::stable_partition(questions.begin(), questions.end(), is_outgoing), questions.end());
      const Index kept = std::min<Index>(
          std::ssize(incoming), std::llround(config_.incoming_share * static_cast<double>(wanted)));
      std::rotate(questions.data(), incoming.data(), incoming.data() + kept);
      questions.resize(questions.size() - incoming.size() + kept);
    }
    questions.resize(std::min(std::ssize(questions), wanted));
    describe(questions, head, with_known,
             [&](Index, Index right, std::span<const double> counts, View rows) {
               examples.emplace_back(right, counts, rows);
             });
  }
}

OddsTerms CutQuestions::fit_odds(Id head, std::span<float> step_odds) {
  constexpr Index kAnswered = 1200;
  constexpr Index kUnanswered = 300;  // with known answers, and as many without
  constexpr double kPull = 2;         // towards the prior
  const RelationHead& own = parts_.heads.at(head);
  std::vector<LinkQuery> questions = answered(all_, head);
  const double kept = std::min(1.0, kAnswered / (static_cast<double>(questions.size()) + 1e-9));
  questions = sample(std::move(questions), kAnswered, random_);
  if (questions.empty()) return own.odds;
  std::vector<double> weights(questions.size(), 1);

  std::vector<LinkQuery> others = answered(features_.lists(), head);
  const double each = kept * std::max(1.0, static_cast<double>(others.size()) / kUnanswered);
  for (const LinkQuery question : sample(std::move(others), kUnanswered, random_)) {
    if (all_.find(question) != kNone) continue;
    questions.push_back(question);
    weights.push_back(each);
  }
  const std::vector<std::vector<Id>> types = nodes_by_type(graph_);
  std::vector<Step> steps = steps_of(graph_.schema);
  std::erase_if(steps, [&](Step step) { return !belongs(step, head); });
  for (Index k = 0; k < kUnanswered; ++k) {
    const Step step = steps[k * std::ssize(steps) / kUnanswered];
    const std::vector<Id>& nodes = types[type_before(graph_.schema, step)];
    const LinkQuery question = {nodes[random_.below(std::ssize(nodes))], step};
    if (all_.find(question) != kNone || features_.lists().find(question) != kNone ||
        exists_[question.node] == 0)
      continue;
    questions.push_back(question);
    weights.push_back(kept * static_cast<double>(nodes.size() * steps.size()) / kUnanswered);
  }

  ConditionalLogit cases(std::ssize(own.odds));
  std::map<Step, std::vector<OddsCase>> by_step;
  describe(questions, head, graph_.timed(),
           [&](Index k, Index right, std::span<const double> counts, View rows) {
             const LinkQuery question = questions[k];
             const double each_right = static_cast<double>(all_.answers(question).size()) /
                                       static_cast<double>(std::max<Index>(right, 1));
             OddsTerms terms = odds_terms(features_, question, 0);
             const std::vector<float> scores = own.network.scores(rows, context_);
             for (Index c = 0; c < rows.rows; ++c) {
               terms[0] = std::min(scores[c], 0.0F);
               terms[1] = std::max(scores[c], 0.0F);
               const OddsCase each_case = {terms, c < right,
                                           weights[k] * (c < right ? each_right : counts[c])};
               cases.add_binary(terms, each_case.hidden, each_case.count);
               by_step[question.step].push_back(each_case);
             }
           });
  OddsTerms odds;
  std::ranges::copy(cases.fit(own.odds, kPull), odds.begin());
  // The order is the network's, however little it knows.
  for (const int slope : {0, 1}) odds[slope] = std::max(odds[slope], 0.05F);
  for (const auto& [step, of_step] : by_step) step_odds[step] = offset_for(of_step, odds);
  return odds;
}

Calibration CutQuestions::fit_calibration(const RelationStage& stage,
                                          std::span<const LinkQuery> questions) {
  constexpr std::size_t kFewest = 10;
  const std::vector<std::vector<Id>> types = nodes_by_type(graph_);
  const auto any_of_type = [&](NodeType type) {
    return types[type][random_.below(std::ssize(types[type]))];
  };
  std::vector<Triple> positives;
  std::vector<Triple> negatives;
  for (const LinkQuery question : questions) {
    const std::span<const Id> right = new_.answers(question);
    positives.push_back(question.answered_by(right[random_.below(std::ssize(right))]));
    const LinkQuery other = {any_of_type(type_before(graph_.schema, question.step)), question.step};
    const Id node = any_of_type(type_after(graph_.schema, question.step));
    if (node != other.node && !all_.has(other, node) && !features_.lists().has(other, node))
      negatives.push_back(other.answered_by(node));
  }
  if (negatives.size() < kFewest) return {};
  return Calibration::fit(stage.scores(positives, 1, context_.quiet()),
                          stage.scores(negatives, 1, context_.quiet()));
}

}  // namespace graphkeel
