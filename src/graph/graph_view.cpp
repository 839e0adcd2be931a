#include "graph/graph_view.hpp"

#include "graph/link_lists.hpp"
#include "graph/pair_view.hpp"

namespace graphkeel {

const Csr& GraphView::neighbours() const {
  return neighbours_.get([&] { return adjacency(*this); });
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

const std::vector<float>& GraphView::ages() const {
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
