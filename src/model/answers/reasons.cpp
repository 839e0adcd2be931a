#include "model/answers/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/sparse_sums.hpp"
#include "links/relations/relation_head.hpp"

namespace graphkeel {
namespace {

/// What a walk counts for passing a node with so many links, as in RP3beta.
float narrowness(Index degree) {
  constexpr Index kTabled = 1024;
  const auto of = [](Index count) {
    return std::pow(static_cast<float>(std::max<Index>(count, 1)), -0.7F);
  };
  static const Array<float> table = [&] {
    Array<float> values;
    for (Index count = 0; count < kTabled; ++count) values.push_back(of(count));
    return values;
  }();
  return degree < kTabled ? table[degree] : of(degree);
}

/// Where no short walk joins them: the source's link whose vector is most like the target's.
Reason most_alike(const ModelData& model, std::span<const Id> links, Id target) {
  const ConstView vectors = model.predictor->embeddings();
  TopK best(1, 0);
  for (Id own : links) {
    if (std::max(own, target) < vectors.rows)
      best.offer(own, std::inner_product(vectors.row(own), vectors.row(own + 1),
                                         vectors.row(target), 0.0F));
  }
  const Ranking found = std::move(best).ranking();
  return {found.empty() ? Array<Id>() : Array{found[0].id}};
}

Reason strongest_links(const ModelData& model, Pair pair) {
  constexpr Index kNamed = 3;
  constexpr float kFaint = 0.4F;       // of the strongest
  constexpr float kTwoLinkWeight = 2;  // of a shared neighbour, beside a longer walk's middle
  const auto [source, target] = pair;
  const PatchedRows links = model.graph->neighbour_rows();
  const std::span<const Id> near_target = links.row(target);
  thread_local SparseSums<float> own_marks;
  SparseSums<float>& marks = own_marks;
  marks.reset(model.graph->size());
  for (Id middle : near_target) {
    if (middle != source) marks[middle] = narrowness(links.count(middle));
  }
  TopK best(kNamed, 0);
  for (Id own : links.row(source)) {
    const std::span<const Id> onward = links.row(own);
    float sum = marks.of(own) > 0 || own == target ? kTwoLinkWeight : 0;
    if (onward.size() <= 16 * near_target.size()) {
      for (Id middle : onward) sum += marks.of(middle);
    } else {
      for (Id middle : near_target)
        sum += std::ranges::binary_search(onward, middle) ? marks.of(middle) : 0;
    }
    best.offer(own, sum * narrowness(std::ssize(onward)));
  }
  const Ranking strongest = std::move(best).ranking();
  if (strongest.empty()) return most_alike(model, links.row(source), target);
  Reason reason;
  for (const auto [own, share] : strongest) {
    if (share >= kFaint * strongest[0].score) reason.nodes.push_back(own);
  }
  return reason;
}

/// Finds the first link with the largest share of a triple's walks, and the best walk through it.
class PathFinder {
 public:
  explicit PathFinder(const ModelData& model)
      : nodes_(model.graph->size()),
        schema_(model.graph->schema),
        lists_(model.graph->lists()),
        rules_(model.relations ? &model.relations->rules(model.context) : nullptr),
        long_rules_(model.relations ? &model.relations->parts().long_rules : nullptr) {}

  Reason best(Triple link) const {
    thread_local SparseSums<Step> own_last;  // 1 + a step from the node to the target
    SparseSums<Step>& last = own_last;
    last.reset(nodes_);
    for (auto [list, end] = lists_.lists_of(link.target); list < end; ++list) {
      for (Id node : lists_.answers(list))
        last[node] = 1 + step_back(schema_, lists_.query(list).step);
    }
    Walks best;
    for (auto [list, end] = lists_.lists_of(link.source); list < end; ++list) {
      const std::span<const Id> nodes = lists_.answers(list);
      for (Index k = 0; k < std::ssize(nodes); ++k) {
        const bool goes_far = k % chunk_count(std::ssize(nodes), kMaxWalkedOn) == 0;
        Walks walks = through(link, lists_.query(list).step, nodes[k], last, goes_far);
        if (walks.sum > best.sum) best = std::move(walks);
      }
    }
    return best.path;
  }

 private:
  static constexpr Index kMaxWalkedOn = 100;  // of one list, evenly spaced
  static constexpr float kUnknownRule = 0.01F;

  struct Walks {
    void add(float share, std::initializer_list<Id> nodes, std::initializer_list<Step> steps) {
      sum += share;
      if (share <= most) return;
      most = share;
      path = {nodes, steps};
    }

    float sum = 0;
    float most = 0;
    Reason path;
  };

  Walks through(Triple link, Step first, Id near, const SparseSums<Step>& last,
                bool goes_far) const {
    const Step asked = 2 * link.relation;
    Walks walks;
    if (near == link.target) {
      walks.add(first == asked ? 1 : confidence(asked, first), {near}, {first});
      return walks;
    }
    const float past_near = narrowness(lists_.degree(near));
    for (auto [list, end] = lists_.lists_of(near); list < end; ++list) {
      const Step second = lists_.query(list).step;
      const std::span<const Id> nodes = lists_.answers(list);
      if (last.of(near) > 0 && std::ranges::binary_search(nodes, link.target))
        walks.add(past_near * confidence(asked, first, second), {near, link.target},
                  {first, second});
      if (!goes_far || std::ssize(nodes) > kMaxWalkedList) continue;
      for (Id far : nodes) {
        if (last.of(far) == 0 || far == link.source) continue;
        const Step third = last.of(far) - 1;
        walks.add(
            past_near * narrowness(lists_.degree(far)) * confidence(asked, {first, second, third}),
            {near, far, link.target}, {first, second, third});
      }
    }
    return walks;
  }

  float confidence(Step asked, Step only) const {
    return rules_ == nullptr ? 1 : std::max(rules_->pair(asked, only), 1e-4F);
  }
  float confidence(Step asked, Step first, Step second) const {
    if (rules_ == nullptr) return 0.1F;
    const auto [columns, confidences] = rules_->after(asked, first);
    const auto found = std::ranges::find(columns, first * rules_->paths.rows() + second);
    return found == columns.end() ? 1e-3F : confidences[found - columns.begin()];
  }
  float confidence(Step asked, const LongRules::Body& body) const {
    if (long_rules_ == nullptr) return kUnknownRule;
    const std::span<const LongRules::Rule> known = long_rules_->of(asked);
    const auto found = std::ranges::find(known, body, &LongRules::Rule::body);
    if (found != known.end()) return found->confidence;
    // Nodes that are alike in one relation tend to have the same answers.
    const bool is_vote = body[2] == asked && body[1] == step_back(schema_, body[0]);
    return is_vote ? kUnknownRule : kUnknownRule / 10;
  }

  Id nodes_;
  const Schema& schema_;
  const AnswerLists& lists_;
  const RelationRules* rules_;  // null unless keel has counted them
  const LongRules* long_rules_;
};

}  // namespace

std::vector<Reason> reasons_for(const ModelData& model, std::span<const Triple> links) {
  std::optional<PathFinder> paths;
  if (model.graph->heterogeneous()) paths.emplace(model);
  if (!paths) model.graph->neighbour_rows();  // which no loop should wait for
  std::vector<Reason> reasons(links.size());
  model.context.for_each(std::ssize(links), 32, [&](Index k) {
    const Triple link = links[k];
    if (link.source == link.target) return;
    reasons[k] = paths ? paths->best(link) : strongest_links(model, {link.source, link.target});
  });
  return reasons;
}

std::string reason_text(const GraphData& graph, Id source, const Reason& reason) {
  std::string text(reason.steps.empty() ? "" : graph.title(source));
  for (std::size_t k = 0; k < reason.nodes.size(); ++k) {
    if (reason.steps.empty()) {
      text += k > 0 ? "; " : "";
    } else {
      const Relation& relation = graph.schema.relations[relation_in(reason.steps[k])];
      const bool back = is_incoming(reason.steps[k]);
      text += fmt::format(" {}-{}-{} ", back ? "<" : "", relation.name,
                          !back && relation.oriented() ? ">" : "");
    }
    text += graph.title(reason.nodes[k]);
  }
  return text;
}

}  // namespace graphkeel
