#include "links/relations/long_rules.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/sparse_sums.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {
namespace {

using Body = LongRules::Body;

/// Calls visit(step, node) for up to `most` of each of a node's lists, drawn at random.
template <class Visit>
void for_drawn_links(const AnswerLists& lists, Id node, Index most, Random& random,
                     const Visit& visit) {
  constexpr Index kMaxLists = 24;
  const auto [first, last] = lists.lists_of(node);
  const Index stride = chunk_count(std::max(last - first, 1), kMaxLists);
  for (Index list = first + random.below(stride); list < last; list += stride) {
    const std::span<const Id> others = lists.answers(static_cast<Id>(list));
    const Index start = random.below(std::ssize(others));
    for (Index k = 0; k < std::min(std::ssize(others), most); ++k)
      visit(lists.query(static_cast<Id>(list)).step, others[(start + k) % std::ssize(others)]);
  }
}

/// The bodies that join the ends of the most of `count` random links of these lists.
Array<Body> common_bodies(const Schema& schema, const AnswerLists& lists,
                          std::span<const Id> of_step, Index count, Index wanted, Index nodes,
                          Random& random) {
  std::map<Body, Index> support;
  thread_local SparseSums<Step> last_steps;  // 1 + one that leads from the node to the link's end
  Array<Body> found;
  for (Index k = 0; k < count; ++k) {
    const Id list = of_step[random.below(std::ssize(of_step))];
    const Id anchor = lists.query(list).node;
    const Id end = lists.answers(list)[random.below(std::ssize(lists.answers(list)))];
    last_steps.reset(nodes);
    for_drawn_links(lists, end, 200, random, [&](Step step, Id far) {
      if (far != anchor && (last_steps.of(far) == 0 || random.below(2) == 0))
        last_steps[far] = 1 + step_back(schema, step);
    });
    found.clear();
    for_drawn_links(lists, anchor, 3, random, [&](Step first, Id near) {
      if (near == end) return;
      for_drawn_links(lists, near, 6, random, [&](Step second, Id far) {
        if (const Step third = last_steps.of(far); third > 0)
          found.push_back({first, second, third - 1});
      });
    });
    std::ranges::sort(found);
    for (const Body& body : std::span(found.begin(), std::unique(found.begin(), found.end())))
      ++support[body];
  }
  Array<Body> bodies;
  for (const auto& [body, links] : support) {
    if (links > 1) bodies.push_back(body);
  }
  std::ranges::stable_sort(bodies, std::greater(),
                           [&](const Body& body) { return support.at(body); });
  bodies.resize(std::min(std::ssize(bodies), wanted));
  return bodies;
}

/// The share of the ends that a body reaches from the anchors of these lists that are their
/// answers.
float confidence_of(const Body& body, const AnswerLists& lists, std::span<const Id> asked,
                    Index nodes) {
  constexpr float kFailures = 20;
  thread_local SparseSums<float> ends;
  float right = 0;
  float all = kFailures;
  for (Id list : asked) {
    ends.reset(nodes);
    LongRules::for_ends(lists, lists.query(list).node, body, [&](Id end, float) { ends[end] = 1; });
    all += static_cast<float>(ends.touched().size());
    for (Id answer : lists.answers(list)) right += ends.of(answer);
  }
  return right / all;
}

}  // namespace

LongRules::LongRules(const GraphData& graph, const AnswerLists& lists, const Context& context,
                     const LongRuleConfig& config)
    : rules_(2 * graph.schema.relations.size()) {
  std::vector<Array<Id>> lists_by_step(rules_.size());
  for (Id list = 0; list < lists.size(); ++list)
    lists_by_step[lists.query(list).step].push_back(list);
  const Index count = std::min(config.links_of_step, config.max_links / std::ssize(rules_));
  context.for_each(std::ssize(rules_), 1, [&](Index step) {
    const Array<Id>& own = lists_by_step[step];
    if (own.empty()) return;
    Random random(0, "long rules", step);
    const Array<Id> asked = sample(own, config.anchors, random);
    Array<Rule>& rules = rules_[step];
    for (const Body& body :
         common_bodies(graph.schema, lists, own, count, config.candidates, graph.size(), random)) {
      const float confidence = confidence_of(body, lists, asked, graph.size());
      if (confidence >= config.min_confidence) rules.push_back({body, confidence});
    }
    std::ranges::stable_sort(rules, std::greater(), &Rule::confidence);
    rules.resize(std::min(std::ssize(rules), config.kept));
  });
}

LongRules::LongRules(const Tensors& saved, const Schema& schema) {
  if (saved.all().empty()) return;
  rules_.resize(2 * schema.relations.size());
  const auto confidences = saved.span<float>("confidences");
  const auto steps = saved.span<Step>("steps", 4 * std::ssize(confidences));
  if (std::ranges::any_of(steps, [&](Step step) { return step < 0 || step >= std::ssize(rules_); }))
    fail("Its rules name a relation that is not in the graph.");
  for (std::size_t k = 0; k < confidences.size(); ++k)
    rules_[steps[4 * k]].push_back(
        {{steps[4 * k + 1], steps[4 * k + 2], steps[4 * k + 3]}, confidences[k]});
}

Tensors LongRules::tensors() const {
  Array<Step> steps;
  Array<float> confidences;
  for (Step step = 0; step < std::ssize(rules_); ++step) {
    for (const auto& [body, confidence] : rules_[step]) {
      steps.insert(steps.end(), {step, body[0], body[1], body[2]});
      confidences.push_back(confidence);
    }
  }
  Tensors saved;
  if (confidences.empty()) return saved;
  saved.set("steps", std::move(steps));
  saved.set("confidences", std::move(confidences));
  return saved;
}

}  // namespace graphkeel
