// From the rows of a links input to distinct links, or to events in order.
#include <algorithm>
#include <numeric>

#include "core/matrix.hpp"
#include "core/text.hpp"
#include "io/graph/read_links.hpp"

namespace graphkeel {
namespace {

/// A row, filed under its smaller end. Sorting by weight too keeps sums free of the row order.
struct Arc {
  std::uint32_t key;  // 2 * the larger end, + 1 if the row named it first
  float weight;

  Id end() const { return static_cast<Id>(key / 2); }
  /// As the row gave them.
  Pair ends(Id smaller) const { return key % 2 == 0 ? Pair{smaller, end()} : Pair{end(), smaller}; }
  bool operator<(const Arc& other) const {
    return key != other.key ? key < other.key : weight < other.weight;
  }
};

struct TimedArc : Arc {
  double time;

  bool operator<(const TimedArc& other) const {
    return std::tie(key, time, weight) < std::tie(other.key, other.time, other.weight);
  }
};

/// The arcs of each node in order: a counting sort by the smaller end, then a sort of each list.
template <class Item>
class ArcLists {
 public:
  ArcLists(const LinkRows& rows, Id nodes, const Context& context)
      : stops_(nodes + 1), storage_(allocate_host(std::ssize(rows.ends) * Index{sizeof(Item)})) {
    constexpr Index kAhead = 16;
    const Index count = std::ssize(rows.ends);
    const auto stop_of = [&](Index i) -> std::uint32_t& {
      return stops_[ordered(rows.ends[std::min(i, count - 1)]).first];
    };
    for (const auto [a, b] : rows.ends) ++stops_[std::min(a, b) + 1];
    std::partial_sum(stops_.begin(), stops_.end(), stops_.begin());
    for (Index i = 0; i < count; ++i) {
      __builtin_prefetch(&stop_of(i + 2 * kAhead));
      __builtin_prefetch(arcs() + stop_of(i + kAhead), 1);
      const auto [a, b] = rows.ends[i];
      Item& arc = arcs()[stop_of(i)++];
      arc.key = 2 * static_cast<std::uint32_t>(std::max(a, b)) + (a > b ? 1 : 0);
      arc.weight = rows.weights.empty() ? 1 : rows.weights[i];
      if constexpr (std::is_same_v<Item, TimedArc>) arc.time = rows.times[i];
    }
    context.for_each(nodes, 1 << 12, [&](Index a) { std::sort(of(a).begin(), of(a).end()); });
  }

  std::span<Item> of(Index a) const {
    return {arcs() + (a == 0 ? 0 : stops_[a - 1]), arcs() + stops_[a]};
  }

 private:
  Item* arcs() const { return static_cast<Item*>(storage_.get()); }

  std::vector<std::uint32_t> stops_;  // where each node's arcs end
  std::shared_ptr<void> storage_;
};

enum class Repeats { one, by_direction, count, sum, mean, max };

Repeats repeats_rule(const std::string& name, bool weighted) {
  if (name == "count") return Repeats::count;
  if (name == "sum") return Repeats::sum;
  if (name == "mean") return Repeats::mean;
  if (name == "max") return Repeats::max;
  return weighted ? Repeats::by_direction : Repeats::one;
}

double merged_weight(std::span<const Arc> arcs, Repeats rule) {
  if (rule == Repeats::one) return 1;
  double sum = 0;
  double count = 0;
  double largest = arcs[0].weight;
  for (const Arc& arc : arcs) {
    sum += arc.weight;
    count += arc.weight != 0 ? 1 : 0;
    largest = std::max<double>(largest, arc.weight);
  }
  switch (rule) {
    case Repeats::count:
      return count;
    case Repeats::sum:
      return sum;
    case Repeats::mean:
      return sum / static_cast<double>(arcs.size());
    case Repeats::max:
      return largest;
    default:
      return arcs.front().key == arcs.back().key ? sum : sum / 2;
  }
}

void note_merges(ReadContext& reader) {
  const LinkCounts& counts = reader.reading.links;
  if (reader.options.timed() && reader.options.repeats != "auto") {
    reader.reading.remarks.emplace_back("--repeats has no effect on events, which are not merged.");
  }
  Line parts;
  if (counts.repeats > 0) parts.push_back("merged " + counted(counts.repeats, "repeat"));
  if (counts.self_loops > 0) parts.push_back("dropped " + counted(counts.self_loops, "self loop"));
  if (counts.zero_weights > 0) {
    parts.push_back("dropped " +
                    counted(counts.zero_weights, reader.options.timed() ? "event" : "pair") +
                    " of weight 0");
  }
  if (counts.dropped_negative > 0) {
    parts.push_back("dropped " + counted(counts.dropped_negative, "negative link"));
  }
  if (parts.empty()) return;
  reader.reading.remarks.push_back(
      fmt::format("Of {} of links, {}.", counted(counts.rows, "row"), join(parts)));
}

/// Whether a row or merged link of this weight stays. Counts those that go.
bool keeps_weight(float weight, ReadContext& reader) {
  LinkCounts& counts = reader.reading.links;
  if (weight == 0) {
    ++counts.zero_weights;
  } else if (weight < 0 && reader.options.drop_negative) {
    ++counts.dropped_negative;
  } else {
    return true;
  }
  return false;
}

/// Replaces the rows by the distinct links, in the same memory.
void merge_repeats(LinkRows& rows, bool directed, ReadContext& reader, const GraphData& graph) {
  LinkCounts& counts = reader.reading.links;
  const ArcLists<Arc> lists(rows, graph.size(), reader.context);
  const Repeats rule = repeats_rule(reader.options.repeats, !rows.weights.empty());
  rows.ends.clear();
  rows.weights.clear();
  for (Id a = 0; a < graph.size(); ++a) {
    for (std::span<const Arc> rest = lists.of(a); !rest.empty();) {
      const Arc arc = rest[0];
      const Id b = arc.end();
      Index same = 1;
      while (same < std::ssize(rest) &&
             (directed ? rest[same].key == arc.key : rest[same].end() == b))
        ++same;
      const auto weight = static_cast<float>(merged_weight(rest.first(same), rule));
      rest = rest.subspan(same);
      if (a == b) {
        counts.self_loops += same;
        continue;
      }
      counts.repeats += same - 1;
      if (!keeps_weight(weight, reader)) continue;
      if (!std::isfinite(weight)) {
        fail(
            "The weights between {} and {} add up to more than a 32-bit float holds. Rescale them.",
            excerpt(graph.nodes[a]), excerpt(graph.nodes[b]));
      }
      rows.ends.push_back(directed ? arc.ends(a) : Pair{a, b});
      if (rule != Repeats::one) rows.weights.push_back(weight);
    }
  }
}

/// Puts the rows in the order of a LinkTable, in the same memory.
void sort_events(LinkRows& rows, bool directed, ReadContext& reader, const GraphData& graph) {
  if (!directed) std::ranges::transform(rows.ends, rows.ends.begin(), ordered);
  const ArcLists<TimedArc> lists(rows, graph.size(), reader.context);
  const bool weighted = !rows.weights.empty();
  rows.ends.clear();
  rows.weights.clear();
  rows.times.clear();
  for (Id a = 0; a < graph.size(); ++a) {
    for (const TimedArc& arc : lists.of(a)) {
      if (arc.end() == a) {
        ++reader.reading.links.self_loops;
      } else if (keeps_weight(arc.weight, reader)) {
        rows.ends.push_back(arc.ends(a));
        rows.times.push_back(arc.time);
        if (weighted) rows.weights.push_back(arc.weight);
      }
    }
  }
}

LinkTable merged_rows(LinkRows rows, const Relation& relation, std::span<const Id> place,
                      ReadContext& reader, const GraphData& graph) {
  reader.reading.links.rows += std::ssize(rows.ends);
  // A new link may name its target first. Its types then tell its direction.
  const bool by_types = relation.directed && relation.source_type != relation.target_type;
  reader.context.for_each(std::ssize(rows.ends), 1 << 16, [&](Index i) {
    const Pair ends = {place[rows.ends[i].first], place[rows.ends[i].second]};
    const bool turned = by_types && graph.type_of(ends.first) != relation.source_type;
    rows.ends[i] = turned ? reversed(ends) : ends;
  });
  (rows.times.empty() ? merge_repeats : sort_events)(rows, relation.directed, reader, graph);
  auto& [ends, weights, times, relations] = rows;
  if (std::ranges::count(weights, 1.0F) == std::ssize(weights)) weights.clear();
  weights.shrink_to_fit();
  if (2 * ends.size() <= ends.capacity()) ends.shrink_to_fit();
  if (2 * times.size() <= times.capacity()) times.shrink_to_fit();
  return {.ends = std::move(ends), .weights = std::move(weights), .times = std::move(times)};
}

}  // namespace

void merge_links(LinkRows rows, std::span<const Id> place, ReadContext& reader, GraphData& graph) {
  graph.links = merged_rows(std::move(rows), graph.schema.relations[0], place, reader, graph);
  note_merges(reader);
}

void merge_relations(std::vector<RelationRows> relations, std::span<const Id> place,
                     std::optional<double> no_time, ReadContext& reader, GraphData& graph) {
  if (!no_time) {
    for (const RelationRows& each : relations) {
      for (const double time : each.rows.times) no_time = std::min(no_time.value_or(time), time);
    }
  }
  LinkRows all;
  for (Id r = 0; r < std::ssize(relations); ++r) {
    reader.options = std::move(relations[r].options);
    const LinkTable part =
        merged_rows(std::move(relations[r].rows), graph.schema.relations[r], place, reader, graph);
    for (Index row = 0; row < part.size(); ++row) {
      all.ends.push_back(part.ends[row]);
      all.weights.push_back(part.weight(row));
      if (relations.size() > 1) all.relations.push_back(r);
      if (no_time) all.times.push_back(part.times.empty() ? *no_time : part.times[row]);
    }
  }
  if (std::ranges::count(all.weights, 1.0F) == std::ssize(all.weights)) all.weights = {};
  graph.links = LinkTable{std::move(all.ends), std::move(all.weights), std::move(all.relations),
                          std::move(all.times)}
                    .sorted();
  note_merges(reader);
}

}  // namespace graphkeel
