#include <algorithm>
#include <cmath>

#include "graph/link_lists.hpp"
#include "graph/pair_view.hpp"
#include "labels/features/structure.hpp"

namespace graphkeel {
namespace {

class Activity {
 public:
  explicit Activity(const GraphData& graph) : graph_(graph), rows_(graph.link_rows()) {
    parts_.emplace_back(std::vector<NodeFeature>(), Matrix(graph.size(), 0));
  }

  void add_side() {
    add("side", "side", [&](Id node) { return graph_.side_of(node); });
  }

  void add_directions() {
    const Csr out = known_links(graph_, LinkEnd::source);
    const Csr in = known_links(graph_, LinkEnd::target);
    const auto logs = [](const Csr& links, Id node) { return std::log1p(links.count(node)); };
    add("out_degree", "number of targets", [&](Id node) { return logs(out, node); });
    add("in_degree", "number of sources", [&](Id node) { return logs(in, node); });
    add("out_to_in", "targets for each source",
        [&](Id node) { return logs(out, node) - logs(in, node); });
    add("reciprocity", "share of links returned", [&](Id node) {
      double both = 0;
      for_shared(out.row(node), in.row(node), [&](Id, auto, auto) { ++both; });
      return both / std::max(static_cast<double>(out.count(node) + in.count(node)) - both, 1.0);
    });
  }

  /// Of the rows that have the node as their source, their target, or either.
  void add_weights(const std::string& key, const std::string& words, bool source, bool target) {
    struct Sums {
      double count = 0;
      double total = 0;
      double most = 0;
      double negative = 0;
    };
    Array<Sums> sums(graph_.size());
    for (Id row : rows_) {
      const double weight = graph_.links.weight(row);
      const auto [a, b] = graph_.links.ends[row];
      for (Id node : {source ? a : kNone, target ? b : kNone}) {
        if (node == kNone) continue;
        Sums& own = sums[node];
        own = {own.count + 1, own.total + weight, std::max(own.most, weight),
               own.negative + (weight < 0 ? 1 : 0)};
      }
    }
    // asinh is logarithmic beyond 1, which is no unit of the user's: stay well above it.
    const auto compressed = [](double weight) { return std::asinh(1e3 * weight); };
    const auto mean = [&](Id node, double Sums::*sum) {
      return sums[node].*sum / std::max(sums[node].count, 1.0);
    };
    add("total_weight" + key, "total weight" + words,
        [&](Id node) { return compressed(sums[node].total); });
    add("mean_weight" + key, "mean weight" + words,
        [&](Id node) { return compressed(mean(node, &Sums::total)); });
    add("most_weight" + key, "largest weight" + words,
        [&](Id node) { return compressed(sums[node].most); });
    if (std::ranges::none_of(sums, [](const Sums& own) { return own.negative > 0; })) return;
    add("negative_share" + key, "share of negative links" + words,
        [&](Id node) { return mean(node, &Sums::negative); });
  }

  /// An age is the share of all events that came later, so it means the same as time goes on.
  void add_times() {
    const Array<float> ages = event_ages(graph_);
    Array<Id> in_order = rows_;
    std::erase_if(in_order, [&](Id row) { return !graph_.is_event(row); });
    std::ranges::stable_sort(in_order, {}, [&](Id row) { return graph_.links.time(row); });
    struct History {
      double events = 0;
      double first_age = 0;
      double last_age = 0;
      double last_time = 0;
      double span = 0;
      double gap_squares = 0;
    };
    Array<History> all(graph_.size());
    for (Id row : in_order) {
      const auto [a, b] = graph_.links.ends[row];
      for (History* own : {&all[a], &all[b]}) {
        const double gap = own->events > 0 ? graph_.links.time(row) - own->last_time : 0;
        *own = {own->events + 1, own->events > 0 ? own->first_age : ages[row],
                ages[row],       graph_.links.time(row),
                own->span + gap, own->gap_squares + gap * gap};
      }
    }
    const auto gaps = [&](Id node) { return std::max(all[node].events - 1, 1.0); };
    add("events", "number of events", [&](Id node) { return std::log1p(all[node].events); });
    add("first_age", "age of its first event", [&](Id node) { return all[node].first_age; });
    add("last_age", "age of its last event", [&](Id node) { return all[node].last_age; });
    add("span", "time from first to last event",
        [&](Id node) { return std::log1p(all[node].span); });
    add("mean_gap", "mean time between events",
        [&](Id node) { return std::log1p(all[node].span / gaps(node)); });
    add("burstiness", "unevenness of its events", [&](Id node) {
      const History& own = all[node];
      return own.span > 0 ? std::log(gaps(node) * own.gap_squares / (own.span * own.span)) : 0;
    });
  }

  FeatureColumns columns() const { return side_by_side(parts_); }

 private:
  template <class Value>
  void add(std::string key, std::string title, const Value& value) {
    Array<float> column(graph_.size());
    for (Id node = 0; node < graph_.size(); ++node) column[node] = static_cast<float>(value(node));
    parts_.emplace_back(NodeFeature{std::move(key), std::move(title)}, column);
  }

  const GraphData& graph_;
  Array<Id> rows_;
  std::vector<FeatureColumns> parts_;
};

}  // namespace

FeatureColumns activity_columns(const GraphData& graph) {
  Activity activity(graph);
  if (graph.bipartite()) activity.add_side();
  if (graph.one_way()) activity.add_directions();
  if (!graph.links.weights.empty() && graph.one_way()) {
    activity.add_weights("_out", " sent", true, false);
    activity.add_weights("_in", " received", false, true);
  } else if (!graph.links.weights.empty()) {
    activity.add_weights("", "", true, true);
  }
  if (graph.timed()) activity.add_times();
  return activity.columns();
}

}  // namespace graphkeel
