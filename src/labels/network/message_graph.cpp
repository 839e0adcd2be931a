#include "labels/network/message_graph.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"

namespace graphkeel {
namespace {

/// Ends a row with the mean of `neighbours`, or of `most` of them at even steps.
void add_mean(std::span<const Id> neighbours, Index most, Csr& means) {
  const Index count = std::min(std::ssize(neighbours), most);
  for (Index k = 0; k < count; ++k)
    means.add(neighbours[k * std::ssize(neighbours) / count], 1 / static_cast<float>(count));
  means.end_row();
}

}  // namespace

Array<Step> message_channels(const GraphData& graph) {
  constexpr Index kMaxChannels = 8;
  if (!graph.heterogeneous()) return graph.one_way() ? Array{0, 1} : Array{kNone};
  Array<Index> sizes(graph.schema.relations.size());
  for (Id row : graph.link_rows()) ++sizes[graph.links.relation(row)];
  Array<Step> steps = steps_of(graph.schema);
  if (std::ssize(steps) <= kMaxChannels) return steps;
  std::ranges::stable_sort(steps, std::greater(),
                           [&](Step step) { return sizes[relation_in(step)]; });
  steps.resize(kMaxChannels);
  steps.back() = kNone;
  return steps;
}

MessageGraph::MessageGraph(const GraphData& graph, const OwnColumns& own,
                           std::span<const Step> channels, const Context& context) {
  constexpr Index kMaxNeighbours = 128;  // whose mean stands for that of a hub's
  std::optional<AnswerLists> lists;
  Matrix degrees(graph.size(), std::ssize(channels));
  for (const Step step : channels) {
    if (step != kNone && !lists) lists.emplace(graph);
    const Csr links = step == kNone ? adjacency(graph, {}, context) : lists->of_step(step);
    Csr mean{.cols = graph.size()};
    for (Id node = 0; node < graph.size(); ++node) {
      degrees(node, std::ssize(means)) = std::log1p(static_cast<float>(links.count(node)));
      add_mean(links.row(node), kMaxNeighbours, mean);
    }
    means.push_back(std::move(mean));
  }
  const CodedAttributes wide = own.wide_inputs(graph.attributes);
  const Matrix table = own.table_columns(graph.attributes).values;
  const Matrix components = own.component_columns(wide, context).values;
  std::vector<ConstView> parts = {degrees, table, components};
  if (wide.dense.cols() > 0) parts.push_back(wide.dense);
  inputs = side_by_side(parts, context);
}

Matrix MessageGraph::input_moments() const {
  // A rare flag is not blown up: its spread counts as at least this share of its largest value.
  constexpr double kLeastSpread = 0.1;
  const Array<float> centres = column_means(inputs);
  Array<double> squares(inputs.cols());
  Array<double> furthest(inputs.cols());
  for (Index i = 0; i < size(); ++i) {
    for (Index j = 0; j < inputs.cols(); ++j) {
      const double away = std::abs(inputs(i, j) - centres[j]);
      squares[j] += away * away / static_cast<double>(size());
      furthest[j] = std::max(furthest[j], away);
    }
  }
  Matrix moments(2, inputs.cols());
  for (Index j = 0; j < inputs.cols(); ++j) {
    const double spread = std::max(std::sqrt(squares[j]), kLeastSpread * furthest[j]);
    moments(0, j) = centres[j];
    moments(1, j) = spread > 1e-4 ? static_cast<float>(1 / spread) : 0;
  }
  return moments;
}

void MessageGraph::standardise(ConstView moments) {
  for (Index i = 0; i < size(); ++i) {
    for (Index j = 0; j < inputs.cols(); ++j)
      inputs(i, j) = (inputs(i, j) - moments(0, j)) * moments(1, j);
  }
}

MessageGraph MessageGraph::part(std::span<const Id> nodes, Index most) const {
  Array<Id> place(size(), kNone);
  for (Id k = 0; k < std::ssize(nodes); ++k) place[nodes[k]] = k;
  MessageGraph inside;
  Array<Id> kept;
  for (const Csr& whole : means) {
    Csr mean{.cols = std::ssize(nodes)};
    for (Id node : nodes) {
      kept = picked(place, whole.row(node));
      std::erase(kept, kNone);
      std::ranges::sort(kept);
      add_mean(kept, most, mean);
    }
    inside.means.push_back(std::move(mean));
  }
  inside.inputs = gather_rows(inputs, nodes);
  inside.marked = gather_rows(marked, nodes);
  return inside;
}

}  // namespace graphkeel
