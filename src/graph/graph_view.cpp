#include "graph/graph_view.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "graph/link_lists.hpp"
#include "graph/overlay.hpp"
#include "graph/pair_view.hpp"

namespace graphkeel {

const GraphView& GraphView::base() const { return overlay_ ? *overlay_->base : *this; }

bool GraphView::is_guest(Id node) const { return overlay_ && overlay_->guest(node) != kNone; }

PatchedRows GraphView::neighbour_rows() const {
  return {base().neighbours(), overlay_ ? &overlay_->neighbours : nullptr};
}

PatchedRows GraphView::known_rows(LinkEnd end) const {
  if (!one_way()) return neighbour_rows();
  return {base().known(end), overlay_ ? &overlay_->known[static_cast<int>(end)] : nullptr};
}

bool GraphView::knows(Pair link) const {
  return is_guest(link.second) ? known_rows(LinkEnd::target).has(reversed(link))
                               : known_rows(LinkEnd::source).has(link);
}

const LinkTable& GraphView::links_of(Pair nodes) const {
  return is_guest(nodes.first) || is_guest(nodes.second) ? overlay_->links : links;
}

std::pair<const Attributes&, Id> GraphView::attributes_of(Id node) const {
  if (overlay_ && overlay_->is_new(node)) return {overlay_->attributes, node - base().size()};
  return {attributes, node};
}

bool GraphView::describes(Id node) const {
  const auto [own, row] = attributes_of(node);
  return own.describes(row);
}

std::pair<double, double> GraphView::time_range() const {
  return time_range_.get([&] {
    auto range = overlay_ ? base().time_range() : std::pair<double, double>(INFINITY, -INFINITY);
    for (const double time : (overlay_ ? overlay_->links : links).times)
      range = {std::min(range.first, time), std::max(range.second, time)};
    return range;
  });
}

const Csr& GraphView::neighbours() const {
  return neighbours_.get([&] {
    if (overlay_) fail<Error>("An overlay has no adjacency of its own.");
    return adjacency(*this);
  });
}

float GraphView::age_at(double time) const {
  if (time >= time_range().second) return 0;
  const Array<double>& times = sorted_times_.get([&] {
    Array<double> all = links.times.copy();
    std::ranges::sort(all);
    return all;
  });
  return static_cast<float>(times.end() - std::ranges::upper_bound(times, time)) /
         static_cast<float>(times.size());
}

bool GraphView::has_negative_weights() const {
  return has_negative_weights_.get(
      [&] { return std::ranges::any_of(links.weights, [](float weight) { return weight < 0; }); });
}

const Csr& GraphView::known(LinkEnd end) const {
  if (!one_way()) return neighbours();
  return known_[static_cast<int>(end)].get([&] { return known_links(*this, end); });
}

const Csr& GraphView::no_links() const {
  return no_links_.get([&] { return Csr::from_cells(size(), size(), {}); });
}

const AnswerLists& GraphView::lists() const {
  return lists_.get([&] { return AnswerLists(*this); });
}

const Array<float>& GraphView::ages() const {
  return ages_.get([&] { return event_ages(*this); });
}

const HubWeights& GraphView::hubs() const {
  return hubs_.get([&] { return HubWeights(*this); });
}

GraphPtr view_of(GraphData graph) { return std::make_shared<const GraphView>(std::move(graph)); }

GraphPtr merged(const GraphPtr& graph) {
  if (graph->hidden.empty() && graph->plain()) return graph;
  GraphData plain = *graph;
  plain.links = merged_links(*graph);
  plain.hidden = {};
  plain.schema = graph->bipartite() ? Schema::two_sided() : Schema();
  plain.node_type = sides_of(*graph);
  return view_of(std::move(plain));
}

GraphPtr flattened(const GraphPtr& graph) {
  if (graph->attributes.dense.width() == 0) return graph;
  GraphData flat = *graph;
  flat.attributes = graph->attributes.flattened();
  return view_of(std::move(flat));
}

}  // namespace graphkeel
