// From the rows of a links input to distinct undirected links.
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
  bool operator<(const Arc& other) const {
    return key != other.key ? key < other.key : weight < other.weight;
  }
};

/// The arcs of each node in order: a counting sort by the smaller end, then a sort of each list.
class ArcLists {
 public:
  ArcLists(const LinkRows& rows, Id nodes, const Context& context)
      : stops_(nodes + 1), storage_(allocate_host(std::ssize(rows.ends) * Index{sizeof(Arc)})) {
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
      arcs()[stop_of(i)++] = {2 * static_cast<std::uint32_t>(std::max(a, b)) + (a > b ? 1 : 0),
                              rows.weights.empty() ? 1 : rows.weights[i]};
    }
    context.for_each(nodes, 1 << 12, [&](Index a) { std::sort(of(a).begin(), of(a).end()); });
  }

  std::span<Arc> of(Index a) const {
    return {arcs() + (a == 0 ? 0 : stops_[a - 1]), arcs() + stops_[a]};
  }

 private:
  Arc* arcs() const { return static_cast<Arc*>(storage_.get()); }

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
  Line parts;
  if (counts.repeats > 0) parts.push_back("merged " + counted(counts.repeats, "repeat"));
  if (counts.self_loops > 0) parts.push_back("dropped " + counted(counts.self_loops, "self loop"));
  if (counts.zero_weights > 0) {
    parts.push_back("dropped " + counted(counts.zero_weights, "pair") + " of weight 0");
  }
  if (counts.dropped_negative > 0) {
    parts.push_back("dropped " + counted(counts.dropped_negative, "negative link"));
  }
  if (parts.empty()) return;
  reader.reading.remarks.push_back(
      fmt::format("Of {} of links, {}.", counted(counts.rows, "row"), join(parts)));
}

}  // namespace

void merge_links(LinkRows rows, std::span<const Id> place, ReadContext& reader, GraphData& graph) {
  const Context& context = reader.context;
  LinkCounts& counts = reader.reading.links;
  counts.rows = std::ssize(rows.ends);
  context.for_each(counts.rows, 1 << 16, [&](Index i) {
    rows.ends[i] = {place[rows.ends[i].first], place[rows.ends[i].second]};
  });

  const ArcLists lists(rows, graph.size(), context);

  const Repeats rule = repeats_rule(reader.options.repeats, !rows.weights.empty());
  // The merged rows reuse the memory of those that were read.
  std::vector<Pair>& ends = rows.ends;
  std::vector<float>& weights = rows.weights;
  ends.clear();
  weights.clear();
  for (Id a = 0; a < graph.size(); ++a) {
    for (std::span<const Arc> rest = lists.of(a); !rest.empty();) {
      const Id b = rest[0].end();
      Index same = 1;
      while (same < std::ssize(rest) && rest[same].end() == b) ++same;
      const auto weight = static_cast<float>(merged_weight(rest.first(same), rule));
      rest = rest.subspan(same);
      if (a == b) {
        counts.self_loops += same;
        continue;
      }
      counts.repeats += same - 1;
      if (weight == 0) {
        ++counts.zero_weights;
      } else if (weight < 0 && reader.options.drop_negative) {
        ++counts.dropped_negative;
      } else if (!std::isfinite(weight)) {
        fail(
            "The weights between {} and {} add up to more than a 32-bit float holds. Rescale them.",
            excerpt(graph.nodes[a]), excerpt(graph.nodes[b]));
      } else {
        ends.push_back({a, b});
        if (rule != Repeats::one) weights.push_back(weight);
      }
    }
  }
  if (std::ranges::count(weights, 1.0F) == std::ssize(weights)) weights.clear();
  weights.shrink_to_fit();
  if (2 * ends.size() <= ends.capacity()) ends.shrink_to_fit();
  graph.links = {std::move(ends), std::move(weights)};
  note_merges(reader);
}

}  // namespace graphkeel
