#include "embed/keel/train/partition.hpp"

#include <algorithm>
#include <numeric>

#include "core/permutation.hpp"
#include "core/storage.hpp"
#include "graph/locality.hpp"

namespace graphkeel {

Partition::Partition(const GraphData& graph, const KeelInputs& inputs, Index parts,
                     const Context& context)
    : context_(context), all_{.nodes = local_order(graph, context, graph.size() / parts)} {
  for (Index part = 0; part <= parts; ++part)
    node_offsets_.push_back(chunk_count(graph.size() * part, parts));
  use(graph, inputs);
  for (Index first : node_offsets_) {
    link_offsets_.push_back(std::ranges::lower_bound(all_.links, first, {}, &Pair::first) -
                            all_.links.begin());
    table_offsets_.push_back(all_.table_inputs.offsets[first]);
  }
  const Array<Id> place = inverse_of(order());
  Array<Index> next = table_offsets_;
  for (Id node : inputs.table)
    table_places_.push_back(static_cast<Id>(next[part_of(place[node])]++));
}

Index Partition::part_of(Index place) const { return place * parts() / all_.size(); }

void Partition::use(const GraphData& graph, const KeelInputs& inputs) {
  const Array<Id> nodes = std::exchange(all_, {}).nodes;
  const StorageScope cold(Storage::current().on_disk());
  GraphData unmasked = graph;
  unmasked.hidden = {};
  all_ = local_graph(unmasked, nodes, inputs, context_);
  shown_ =
      graph.hidden.empty() ? Array<bool>(all_.links.size()) : picked(graph.hidden, all_.link_rows);
  shown_.flip();
  list_arcs();
}

void Partition::list_arcs() {
  const auto for_arcs = [&](const auto& visit) {
    for (std::size_t k = 0; k < all_.links.size(); ++k) {
      const auto [a, b] = all_.links[k];
      if (!shown_[k] || part_of(a) == part_of(b)) continue;
      visit(Arc{a, b, all_.strengths[k]});
      visit(Arc{b, a, all_.strengths[k]});
    }
  };
  arc_offsets_.assign(parts() + 1, 0);
  for_arcs([&](Arc arc) { ++arc_offsets_[part_of(arc.from) + 1]; });
  std::partial_sum(arc_offsets_.begin(), arc_offsets_.end(), arc_offsets_.begin());
  arcs_.resize(arc_offsets_.back());
  Array<Index> next = arc_offsets_;
  for_arcs([&](Arc arc) { arcs_[next[part_of(arc.from)]++] = arc; });
}

CutLinks Partition::sample_cut(std::span<const Id> parts, std::span<const Id> starts, Index most,
                               Random& random) const {
  constexpr Index kPool = 4096;  // of nodes to draw negatives from, since each must be fetched
  const auto for_leaving = [&](const auto& visit) {
    for (Id part : parts) {
      for (Index k = arc_offsets_[part]; k < arc_offsets_[part + 1]; ++k) {
        if (starts[part_of(arcs_[k].to)] == kNone) visit(arcs_[k], part);
      }
    }
  };
  Index count = 0;
  for_leaving([&](const Arc&, Id) { ++count; });
  CutLinks cut{.weight = std::max(1.0F, static_cast<float>(count) / static_cast<float>(most))};
  for_leaving([&](const Arc& arc, Id part) {
    if (random.uniform() * cut.weight >= 1) return;
    cut.pairs.push_back({static_cast<Id>(starts[part] + arc.from - node_offsets_[part]), arc.to});
    cut.strengths.push_back(arc.strength);
  });

  const auto side_of = [&](Id place) { return all_.sides.empty() ? 0 : all_.sides[place]; };
  Array<Id> pools[2];
  for (Index k = 0; k < kPool; ++k) {
    const auto place = static_cast<Id>(random.below(all_.size()));
    pools[side_of(place)].push_back(place);
  }
  for (std::size_t k = 0; k < cut.strengths.size(); ++k) {
    const auto [node, other] = cut.pairs[k];
    const Array<Id>& pool = pools[side_of(other)];
    cut.pairs.push_back({node, pool.empty() ? other : pool[random.below(std::ssize(pool))]});
  }
  for (const Pair& pair : cut.pairs) cut.outside.push_back(pair.second);
  std::ranges::sort(cut.outside);
  cut.outside.erase(std::ranges::unique(cut.outside).begin(), cut.outside.end());
  for (Pair& pair : cut.pairs)
    pair.second =
        static_cast<Id>(std::ranges::lower_bound(cut.outside, pair.second) - cut.outside.begin());
  return cut;
}

LocalGraph Partition::batch(std::span<const Id> parts, Index cut_links, Random random) const {
  Array<Id> places;
  Array<Id> starts(this->parts(), kNone);  // of each part's nodes in the batch
  Csr table_inputs;
  for (Id part : parts) {
    starts[part] = static_cast<Id>(places.size());
    for (Index place = node_offsets_[part]; place < node_offsets_[part + 1]; ++place) {
      places.push_back(static_cast<Id>(place));
      for (Id row : all_.table_inputs.row(place))
        table_inputs.add(
            static_cast<Id>(table_inputs.cols + table_places_[row] - table_offsets_[part]), 1);
      table_inputs.end_row();
    }
    table_inputs.cols += table_offsets_[part + 1] - table_offsets_[part];
  }
  LocalGraph batch{
      .nodes = picked(all_.nodes, places),
      .sides = all_.sides.empty() ? all_.sides : picked(all_.sides, places),
      .attributes = all_.attributes.rows_at(places),
      .labels = {all_.labels.names, all_.labels.of_node.rows_at(places), all_.labels.multi},
      .table_inputs = std::move(table_inputs),
      .cut = sample_cut(parts, starts, cut_links * std::ssize(places), random)};
  const auto in_batch = [&](Id place, Index part) {
    return static_cast<Id>(starts[part] + place - node_offsets_[part]);
  };
  for (Id part : parts) {
    for (Index k = link_offsets_[part]; k < link_offsets_[part + 1]; ++k, ++batch.table_rows) {
      const auto [a, b] = all_.links[k];
      const Index other = b < node_offsets_[part + 1] ? part : part_of(b);
      if (starts[other] == kNone || !shown_[k]) continue;
      batch.links.push_back({in_batch(a, part), in_batch(b, other)});
      batch.link_rows.push_back(static_cast<Id>(batch.table_rows));
      batch.strengths.push_back(all_.strengths[k]);
    }
  }
  return batch;
}

}  // namespace graphkeel
