#pragma once

#include "core/random.hpp"
#include "embed/keel/train/local_graph.hpp"

namespace graphkeel {

/// A graph cut into parts of equally many nodes that hang together. All that belongs to a part is
/// stored side by side, so a batch reads only its own stretches of the graph.
class Partition {
 public:
  Partition(const GraphData& graph, const KeelInputs& inputs, Index parts, const Context& context);

  /// The same link table, under another mask and with other attributes and labels.
  void use(const GraphData& graph, const KeelInputs& inputs);

  Index parts() const { return std::ssize(node_offsets_) - 1; }
  const Array<Id>& order() const { return all_.nodes; }

  const Array<Index>& node_offsets() const { return node_offsets_; }

  /// The rows of the link table, hidden ones too, by the part of their earlier end.
  const Array<Id>& link_rows() const { return all_.link_rows; }
  const Array<Index>& link_offsets() const { return link_offsets_; }

  /// Where each free vector is stored. They go by part and ascend within it, so that the whole
  /// table is a merge of the parts.
  const Array<Id>& table_places() const { return table_places_; }
  const Array<Index>& table_offsets() const { return table_offsets_; }

  /// These parts, which ascend, and the visible links within them. Its link rows and table inputs
  /// count through the parts' stretches of link_rows() and of the stored table, joined.
  /// It has at most `cut_links` of the links that leave it, for each of its nodes.
  LocalGraph batch(std::span<const Id> parts, Index cut_links, Random random) const;

 private:
  struct Arc {
    Id from;
    Id to;
    float strength;
  };

  Index part_of(Index place) const;
  void list_arcs();
  /// `starts` has, for each part, the place of its first node in the batch, or kNone.
  CutLinks sample_cut(std::span<const Id> parts, std::span<const Id> starts, Index most,
                      Random& random) const;

  Context context_;
  LocalGraph all_;
  Array<bool> shown_;  // of each of its links
  Array<Arc> arcs_;    // the visible links between parts, both ways, by the part they leave
  Array<Index> arc_offsets_;
  Array<Index> node_offsets_;
  Array<Index> link_offsets_;
  Array<Index> table_offsets_;
  Array<Id> table_places_;
};

}  // namespace graphkeel
