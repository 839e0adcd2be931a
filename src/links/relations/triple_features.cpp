#include "links/relations/triple_features.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/lanes.hpp"

namespace graphkeel {
namespace {

/// Everything that is known of a triple. It is all floats.
struct TripleValues {
  Reach reach;
  float complex, complex_log, complex_score, vector_cosine, attribute_product;
  float answer_links, answers_at_all, answer_degree, answer_role, answer_least_role;
  float asker_links, asker_degree, fan_out, fan_in, incoming, symmetric;
  float answer_recent, asker_recent, events, recent_events, last_contact, timed_step;
};

constexpr bool kCount = true;
constexpr bool kScore = false;

HistoryFeature feature_at(const char* name, std::size_t offset, bool is_count, float prior = 0,
                          unsigned needs = kAnyGraph) {
  return {name, needs, static_cast<Index>(offset / sizeof(float)), is_count, prior};
}

// Model files hold these names, so none ever changes its meaning.
#define GK_FEATURE(field, ...) feature_at(#field, offsetof(TripleValues, field), __VA_ARGS__)
const HistoryFeature kTripleFeatures[] = {GK_FEATURE(reach.known, kCount, 1, kTimes),
                                          GK_FEATURE(reach.linked, kCount),
                                          GK_FEATURE(reach.best_rule, kScore, 1),
                                          GK_FEATURE(reach.worst_rule, kCount),
                                          GK_FEATURE(reach.regression, kScore),
                                          GK_FEATURE(reach.best_path, kScore, 0.5F),
                                          GK_FEATURE(reach.paths, kScore),
                                          GK_FEATURE(reach.narrow_paths, kScore),
                                          GK_FEATURE(reach.best_long_rule, kScore),
                                          GK_FEATURE(reach.long_rules, kScore),
                                          GK_FEATURE(reach.two_links, kScore, 0.1F),
                                          GK_FEATURE(reach.three_links, kScore),
                                          GK_FEATURE(reach.alike, kScore),
                                          GK_FEATURE(reach.rarely_alike, kScore),
                                          GK_FEATURE(reach.alike_in_step, kScore),
                                          GK_FEATURE(reach.votes, kScore, 0.3F),
                                          GK_FEATURE(reach.rare_votes, kScore),
                                          GK_FEATURE(reach.votes_in_step, kScore),
                                          GK_FEATURE(reach.linked_votes, kScore),
                                          GK_FEATURE(complex, kScore, 0.3F),
                                          GK_FEATURE(complex_log, kCount, 0.3F),
                                          GK_FEATURE(complex_score, kCount),
                                          GK_FEATURE(vector_cosine, kScore),
                                          GK_FEATURE(attribute_product, kScore, 0.1F),
                                          GK_FEATURE(answer_links, kCount, 0.2F),
                                          GK_FEATURE(answers_at_all, kCount),
                                          GK_FEATURE(answer_degree, kCount),
                                          GK_FEATURE(answer_role, kScore),
                                          GK_FEATURE(answer_least_role, kScore),
                                          GK_FEATURE(asker_links, kCount),
                                          GK_FEATURE(asker_degree, kCount),
                                          GK_FEATURE(fan_out, kCount),
                                          GK_FEATURE(fan_in, kCount),
                                          GK_FEATURE(incoming, kCount),
                                          GK_FEATURE(symmetric, kCount),
                                          GK_FEATURE(answer_recent, kCount, 0.3F, kTimes),
                                          GK_FEATURE(asker_recent, kCount, 0, kTimes),
                                          GK_FEATURE(events, kCount, 0, kTimes),
                                          GK_FEATURE(recent_events, kCount, 0.5F, kTimes),
                                          GK_FEATURE(last_contact, kCount, 0, kTimes),
                                          GK_FEATURE(timed_step, kCount, 0, kTimes)};
#undef GK_FEATURE

constexpr auto kSharedFeatures = static_cast<Id>(std::size(kTripleFeatures));

float recency(float age) { return std::exp2(-16 * age); }

float inner_product(const float* a, const float* b, Index width) {
  Lanes even{};
  Lanes odd{};
  for (Index k = 0; k < width; k += Index{2} * kLaneCount) {
    even += load_lanes(a + k) * load_lanes(b + k);
    odd += load_lanes(a + k + kLaneCount) * load_lanes(b + k + kLaneCount);
  }
  return sum_lanes(even + odd);
}

}  // namespace

const std::vector<HistoryFeature>& triple_feature_table() {
  static const std::vector<HistoryFeature> table = [] {
    std::vector<HistoryFeature> all(std::begin(kTripleFeatures), std::end(kTripleFeatures));
    all.insert(all.end(), history_feature_table().begin(), history_feature_table().end());
    return all;
  }();
  return table;
}

Array<Id> triple_features_for(const GraphData& graph, Id relation) {
  Array<Id> features = all_ids(kSharedFeatures);
  std::erase_if(features,
                [&](Id k) { return kTripleFeatures[k].needs == kTimes && !graph.timed(); });
  if (relation == kNone) return features;
  for (Id k : history_features_for(relation_view(graph, relation)))
    features.push_back(kSharedFeatures + k);
  return features;
}

Index shared_feature_count(std::span<const Id> features) {
  return std::ranges::lower_bound(features, kSharedFeatures) - features.begin();
}

TripleFeatures::TripleFeatures(GraphPtr graph, const ComplexModel& model, LongRules long_rules,
                               const std::map<Id, Array<Id>>& histories, const Context& context,
                               const Tensors& history_settings)
    : graph_(std::move(graph)),
      lists_(graph_->lists()),
      rules_(*graph_, lists_),
      long_rules_(std::move(long_rules)),
      model_(model),
      coded_(model.coding.coded(graph_->attributes)),
      vectors_(model.node_vectors(coded_, context)),
      lengths_(vectors_.rows()),
      ages_(graph_->ages()),
      recent_(graph_->timed() ? lists_.size() : 0),
      answering_(2 * graph_->schema.relations.size()) {
  context.for_each(vectors_.rows(), 1024, [&](Index i) {
    lengths_[i] =
        std::sqrt(inner_product(vectors_.row(i), vectors_.row(i), vectors_.cols())) + 1e-10F;
  });
  for (Id row : graph_->link_rows()) {
    if (!graph_->is_event(row)) continue;
    const auto [source, relation, target] = triple_at(*graph_, row);
    recent_[lists_.find({source, step_from(graph_->schema, relation, LinkEnd::source)})] +=
        recency(ages_[row]);
    recent_[lists_.find({target, step_from(graph_->schema, relation, LinkEnd::target)})] +=
        recency(ages_[row]);
  }
  for (const auto& [relation, features] : histories) {
    Array<Id> own(features.begin() + shared_feature_count(features), features.end());
    for (Id& feature : own) feature -= kSharedFeatures;
    histories_[relation] = std::make_unique<HistoryFeatures>(
        view_of(relation_view(*graph_, relation)), std::move(own), context, history_settings);
  }
}

const HistoryFeatures* TripleFeatures::history(Id relation) const {
  return histories_.contains(relation) ? histories_.at(relation).get() : nullptr;
}

float TripleFeatures::recent(LinkQuery query) const {
  const Id list = recent_.empty() ? kNone : lists_.find(query);
  return list == kNone ? 0 : recent_[list];
}

TripleFeatures::RoleFit TripleFeatures::role_fit(LinkQuery query) const {
  float sum = 0;
  float least = 1;
  float count = 0;
  for (auto [list, last] = lists_.lists_of(query.node); list < last; ++list) {
    const Step other = lists_.query(list).step;
    if (other == query.step) continue;
    sum += rules_.role(query.step, other);
    least = std::min(least, rules_.role(query.step, other));
    ++count;
  }
  if (count > 0) return {sum / count, least};
  const float usual =
      static_cast<float>(rules_.askers[query.step]) / static_cast<float>(graph_->size());
  return {usual, usual};
}

Array<Id> TripleFeatures::by_popularity(Step step, Allowed allowed) const {
  const Step back = step_back(graph_->schema, step);
  const auto sorted = [&](const auto& popularity_of) {
    TopK all(graph_->size());
    for (Id node = 0; node < graph_->size(); ++node) {
      const auto degree = static_cast<float>(lists_.degree(node));
      all.offer(node, popularity_of(node) + degree / (degree + 16));
    }
    return ids_of(std::move(all).ranking());
  };
  const Array<Id>& answering = answering_[step].get([&] {
    return sorted([&](Id node) {
      const auto links = static_cast<float>(lists_.answers({node, back}).size());
      return links > 0 ? links + 16 * recent({node, back}) : kExcluded;
    });
  });
  const Array<Id>& by_degree = by_degree_.get([&] { return sorted([](Id) { return 0.0F; }); });
  Array<Id> nodes;
  for (const Array<Id>* some : {&answering, &by_degree}) {
    std::ranges::copy_if(*some, std::back_inserter(nodes),
                         [&](Id node) { return std::exchange(allowed[node], 0) != 0; });
  }
  return nodes;
}

float TripleFeatures::promise(LinkQuery query) const {
  // A rule that fires on a neighbour promises more than anything that the node's counts say.
  const std::span<const Id> answers = lists_.answers(query);
  float rule = 0;
  for (auto [list, last] = lists_.lists_of(query.node); list < last; ++list) {
    const Step other = lists_.query(list).step;
    const float confidence = rules_.pair(query.step, other);
    if (other != query.step && confidence > rule &&
        !std::ranges::includes(answers, lists_.answers(list)))
      rule = confidence;
  }
  return std::log(100 * rule + (static_cast<float>(answers.size()) + role_fit(query).mean) +
                  16 * recent(query) + 1e-6F);
}

void TripleFeatures::fill(const Asked& asked, std::span<const Id> candidates,
                          std::span<const Id> features, View rows) const {
  const GraphData& graph = *graph_;
  const LinkQuery query = asked.query;
  const Step back = step_back(graph.schema, query.step);
  const Index width = vectors_.cols();
  const auto fan_of = [&](Step step) {
    return static_cast<float>(rules_.links[step]) / static_cast<float>(rules_.askers[step] + 1);
  };
  const bool has_attributes = graph.attributes.count() > 0;
  TripleValues raw{};
  raw.asker_links = static_cast<float>(lists_.answers(query).size());
  raw.asker_degree = static_cast<float>(lists_.degree(query.node));
  raw.asker_recent = recent(query);
  raw.fan_out = fan_of(query.step);
  raw.fan_in = fan_of(back);
  raw.incoming = is_incoming(query.step) ? 1 : 0;
  raw.symmetric = model_.symmetric[relation_in(query.step)];
  raw.timed_step = graph.schema.relations[relation_in(query.step)].untimed ? 0 : 1;
  const Index shared = shared_feature_count(features);
  for (Index c = 0; c < rows.rows; ++c) {
    const Id node = candidates[c];
    raw.reach = asked.walks.to(node);
    raw.complex_score = inner_product(asked.vector, vectors_.row(node), width);
    raw.complex_log = std::clamp(raw.complex_score - asked.log_sum, -40.0F, 20.0F);
    raw.complex = std::exp(raw.complex_log);
    raw.vector_cosine = inner_product(vectors_.row(query.node), vectors_.row(node), width) /
                        (lengths_[query.node] * lengths_[node]);
    raw.attribute_product = has_attributes ? coded_.dot(query.node, node) : 0;
    raw.answer_links = static_cast<float>(lists_.answers({node, back}).size());
    raw.answers_at_all = std::min(raw.answer_links, 1.0F);
    raw.answer_degree = static_cast<float>(lists_.degree(node));
    const RoleFit role = role_fit({node, back});
    raw.answer_role = role.mean;
    raw.answer_least_role = role.least;
    raw.answer_recent = recent({node, back});
    raw.events = raw.recent_events = raw.last_contact = 0;
    if (graph.timed() && raw.reach.known + raw.reach.linked > 0) {
      for (auto [row, last] = graph.links.rows_between({query.node, node}); row < last; ++row) {
        if (!graph.shows(row) || !graph.is_event(row)) continue;
        raw.last_contact = std::max(raw.last_contact, 2 / (ages_[row] + 1e-3F));
        const Triple triple = triple_at(graph, row);
        const LinkEnd end = triple.source == query.node ? LinkEnd::source : LinkEnd::target;
        if (step_from(graph.schema, triple.relation, end) != query.step) continue;
        ++raw.events;
        raw.recent_events += recency(ages_[row]);
      }
    }
    std::array<float, sizeof raw / sizeof(float)> values;
    std::memcpy(values.data(), &raw, sizeof raw);
    for (Index k = 0; k < shared; ++k) rows(c, k) = values[kTripleFeatures[features[k]].offset];
  }
}

}  // namespace graphkeel
