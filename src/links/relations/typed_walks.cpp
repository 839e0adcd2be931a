#include "links/relations/typed_walks.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {
namespace {

constexpr Index kWalkedOn = 100;  // the best nodes two links away, from which walks go further

}  // namespace

/// A node's votes are the weighted share of the voters that it answers.
template <class Alike>
void TypedWalks::add_votes(const Alike& alike, float Reach::*votes, float power) {
  const auto answers_of = [&](Id node) { return lists_->answers({node, query_.step}); };
  Ranking voters = best(kWalkedOn, alike, [&](Id node) {
    return !answers_of(node).empty() && std::ssize(answers_of(node)) <= kMaxWalkedList;
  });
  float total = 0;
  for (Scored& voter : voters) total += voter.score = std::pow(voter.score, power);
  for (const auto [voter, weight] : voters) {
    for (Id node : answers_of(voter)) sums_[node].*votes += weight / (total + 1e-20F);
  }
}

void TypedWalks::start(const GraphData& graph, const AnswerLists& lists, const RelationRules& rules,
                       const LongRules& long_rules, LinkQuery query) {
  lists_ = &lists;
  query_ = query;
  sums_.reset(graph.size());
  three_links_.reset(graph.size());
  add_pairs(rules);
  add_two_steps(graph.schema, rules);
  add_three_links();
  add_three_steps(long_rules);
  add_votes(&Reach::alike, &Reach::votes, 3);
  add_votes(&Reach::rarely_alike, &Reach::rare_votes, 2);
  add_votes(&Reach::alike_in_step, &Reach::votes_in_step, 2);
  add_votes([](const Reach& reach) { return reach.linked > 0 ? 0.05F + reach.alike : 0; },
            &Reach::linked_votes, 1);
}

void TypedWalks::add_pairs(const RelationRules& rules) {
  for (auto [list, last] = lists_->lists_of(query_.node); list < last; ++list) {
    const Step step = lists_->query(list).step;
    const float confidence = rules.pair(query_.step, step);
    for (Id other : lists_->answers(list)) {
      Reach& reach = sums_[other];
      if (step == query_.step) {
        reach.known = 1;
        continue;
      }
      ++reach.linked;
      reach.best_rule = std::max(reach.best_rule, confidence);
      reach.worst_rule = std::max(reach.worst_rule, 1 / (confidence + 1e-3F));
      reach.regression += rules.regression(query_.step, step);
    }
  }
}

[[gnu::flatten]] void TypedWalks::add_two_steps(const Schema& schema, const RelationRules& rules) {
  constexpr Index kMaxMiddles = 200;  // of one list, evenly spaced
  const AnswerLists& lists = *lists_;
  const Index steps = rules.paths.rows();
  confidence_.resize(std::max(std::ssize(confidence_), steps));
  for (auto [list, last] = lists.lists_of(query_.node); list < last; ++list) {
    const Step first = lists.query(list).step;
    const Step back = step_back(schema, first);
    const auto [columns, confidences] = rules.after(query_.step, first);
    for (std::size_t k = 0; k < columns.size(); ++k)
      confidence_[columns[k] % steps] = confidences[k];
    const std::span<const Id> middles = lists.answers(list);
    const Index stride = chunk_count(std::ssize(middles), kMaxMiddles);
    const auto each = static_cast<float>(stride);
    for (Index m = 0; m < std::ssize(middles); m += stride) {
      const float share = each / static_cast<float>(lists.degree(middles[m]));
      for (auto [next, end] = lists.lists_of(middles[m]); next < end; ++next) {
        const std::span<const Id> ends = lists.answers(next);
        if (std::ssize(ends) > kMaxWalkedList) continue;
        const Step second = lists.query(next).step;
        const float confidence = confidence_[second];
        const float narrow = each / static_cast<float>(ends.size());
        const float rare = std::sqrt(narrow * each);
        for (Id node : ends) {
          Reach& reach = sums_[node];
          reach.two_links += share;
          reach.best_path = std::max(reach.best_path, confidence);
          reach.paths += each * confidence;
          reach.narrow_paths += narrow * confidence;
          if (second != back) continue;
          reach.alike += each;
          reach.rarely_alike += rare;
          if (first == query_.step) reach.alike_in_step += rare;
        }
      }
    }
    for (Id column : columns) confidence_[column % steps] = 0;
  }
  sums_[query_.node] = {};
  const auto degree = static_cast<float>(lists.degree(query_.node));
  const auto answers = static_cast<float>(lists.answers(query_).size());
  for (Id node : sums_.touched()) {
    Reach& reach = sums_[node];
    if (reach.alike == 0) continue;
    const float scale = 1 / std::sqrt(degree * static_cast<float>(lists.degree(node)));
    reach.alike *= scale;
    reach.rarely_alike *= scale;
    if (reach.alike_in_step > 0)
      reach.alike_in_step /=
          std::sqrt(answers * static_cast<float>(lists.answers({node, query_.step}).size()));
  }
}

void TypedWalks::add_three_steps(const LongRules& rules) {
  for (const LongRules::Rule& rule : rules.of(query_.step)) {
    LongRules::for_ends(*lists_, query_.node, rule.body, [&](Id end, float share) {
      Reach& reach = sums_[end];
      reach.best_long_rule = std::max(reach.best_long_rule, rule.confidence);
      reach.long_rules += share * rule.confidence;
    });
  }
}

[[gnu::flatten]] void TypedWalks::add_three_links() {
  TopK strongest(kWalkedOn);
  for (Id node : sums_.touched()) {
    const Index degree = lists_->degree(node);
    if (const float share = sums_.of(node).two_links; share > 0 && degree <= kMaxWalkedList)
      strongest.offer(node, share / static_cast<float>(degree));
  }
  const Ranking middles = std::move(strongest).ranking();
  for (const Scored& middle : middles) __builtin_prefetch(lists_->all_answers(middle.id).data());
  for (const auto [middle, share] : middles)
    three_links_.add_to_all(lists_->all_answers(middle), share);
}

}  // namespace graphkeel
