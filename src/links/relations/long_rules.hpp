// Rules of three steps: where a -first-> . -second-> . -third-> b, how often does a -step-> b hold?
#pragma once

#include <array>
#include <vector>

#include "core/context.hpp"
#include "core/tensors.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

struct LongRuleConfig {
  Index max_links = 40'000;   ///< from which rules are drawn, over all steps,
  Index links_of_step = 120;  ///< and of one
  Index candidates = 40;      ///< the commonest of each step, whose confidence is measured
  Index anchors = 60;         ///< from which that is done
  Index kept = 12;            ///< the most confident of each step
  float min_confidence = 0.02F;
};

/// There are too many to count them all, so they are mined from a sample, and a model keeps them.
class LongRules {
 public:
  using Body = std::array<Step, 3>;
  struct Rule {
    Body body;
    float confidence;
  };

  LongRules() = default;
  LongRules(const GraphData& graph, const AnswerLists& lists, const Context& context,
            const LongRuleConfig& config = {});
  /// None if `saved` is empty. Throws InputError if they do not fit the schema.
  LongRules(const Tensors& saved, const Schema& schema);
  Tensors tensors() const;

  /// The most confident first.
  std::span<const Rule> of(Step step) const {
    return rules_.empty() ? std::span<const Rule>() : rules_[step];
  }

  /// Calls visit(end, share) for the walks from `anchor` by these steps that meet no node twice. A
  /// share is the chance that a random one of them goes that way. Long lists are sampled.
  template <class Visit>
  static void for_ends(const AnswerLists& lists, Id anchor, const Body& body, const Visit& visit) {
    constexpr Index kMaxEnds = 200;
    for_some(lists.answers({anchor, body[0]}), 8, [&](Id near, float to_near) {
      for_some(lists.answers({near, body[1]}), 12, [&](Id far, float to_far) {
        const std::span<const Id> ends = lists.answers({far, body[2]});
        if (far == anchor || std::ssize(ends) > kMaxEnds) return;
        for (Id end : ends) {
          if (end != anchor && end != near)
            visit(end, to_near * to_far / static_cast<float>(ends.size()));
        }
      });
    });
  }

 private:
  /// At most `most` of the nodes, at even steps, each with its share of 1.
  template <class Visit>
  static void for_some(std::span<const Id> nodes, Index most, const Visit& visit) {
    const Index count = std::min(std::ssize(nodes), most);
    for (Index k = 0; k < count; ++k)
      visit(nodes[k * std::ssize(nodes) / count], 1 / static_cast<float>(count));
  }

  std::vector<Array<Rule>> rules_;  // of each step; or empty
};

}  // namespace graphkeel
