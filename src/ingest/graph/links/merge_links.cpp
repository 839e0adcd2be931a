// From the rows of a links input to distinct links, or to events in order.
#include <algorithm>

#include "core/text.hpp"
#include "ingest/graph/links/arc_lists.hpp"
#include "ingest/graph/links/read_links.hpp"

namespace graphkeel {
namespace {

enum class Repeats { one, by_direction, count, sum, mean, max };

Repeats repeats_rule(const std::string& name, bool weighted) {
  if (name == "count") return Repeats::count;
  if (name == "sum") return Repeats::sum;
  if (name == "mean") return Repeats::mean;
  if (name == "max") return Repeats::max;
  return weighted ? Repeats::by_direction : Repeats::one;
}

double merged_weight(std::span<const Arc> arcs, Repeats rule) {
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
template <class Item>
void merge_repeats(LinkRows& rows, bool directed, ReadContext& reader, const GraphData& graph) {
  LinkCounts& counts = reader.reading.links;
  const ArcLists<Item> lists(rows, graph.size(), reader.context);
  const Repeats rule = repeats_rule(reader.options.repeats, !rows.weights.empty());
  rows.ends.clear();
  rows.weights.clear();
  for (Id a = 0; a < graph.size(); ++a) {
    for (std::span<const Item> rest = lists.of(a); !rest.empty();) {
      const Item arc = rest[0];
      const Id b = arc.end();
      Index same = 1;
      while (same < std::ssize(rest) &&
             (directed ? rest[same].key == arc.key : rest[same].end() == b))
        ++same;
      float weight = 1;
      if constexpr (std::is_same_v<Item, Arc>)
        weight = static_cast<float>(merged_weight(rest.first(same), rule));
      rest = rest.subspan(same);
      if (a == b) {
        counts.self_loops += same;
        continue;
      }
      counts.repeats += same - 1;
      if (weight <= 0 && !keeps_weight(weight, reader)) continue;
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
  const bool in_place = !by_types && std::ranges::is_sorted(place);
  reader.context.for_each(in_place ? 0 : std::ssize(rows.ends), 1 << 16, [&](Index i) {
    const Pair ends = {place[rows.ends[i].first], place[rows.ends[i].second]};
    const bool turned = by_types && graph.type_of(ends.first) != relation.source_type;
    rows.ends[i] = turned ? reversed(ends) : ends;
  });
  const bool bare = repeats_rule(reader.options.repeats, !rows.weights.empty()) == Repeats::one;
  (!rows.times.empty() ? sort_events
   : bare              ? merge_repeats<BareArc>
                       : merge_repeats<Arc>)(rows, relation.directed, reader, graph);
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
