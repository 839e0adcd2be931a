#pragma once

#include <span>
#include <string>

#include "graph/graph_data.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// A DenseBlock, with nodes and attributes numbered in the order they were met.
struct DenseRows {
  Array<Id> attributes;
  Array<float> values;  // may end before the last node
};

struct AttributeRows {
  std::string source;  // for errors
  IdPool names;
  Array<AttributeKind> kinds;
  Array<Pair> cells;  // (node, attribute), with repeats
  Array<float> values;
  Array<Id> nodes;  // all that the input names
  DenseRows dense;
};

/// `label_column`, if any, is left out. With `old`, the input describes new nodes: its columns are
/// read as those of `old` were, and no attribute is added.
AttributeRows read_attribute_rows(RowSource& table, ReadContext& reader,
                                  const std::string& label_column, const Attributes* old = nullptr);

/// The terms of the reader's shared columns of text, once every table has been read.
AttributeRows shared_text_rows(ReadContext& reader);

/// Adds the attributes of another table, of the same nodes or of others. The first dense block
/// stays the only one. Throws if the two read a column in different ways.
void add_attribute_rows(AttributeRows& all, AttributeRows more);

/// `place` gives each node of the rows its number among `nodes`. Throws if a cell has two values.
Attributes build_attributes(AttributeRows rows, std::span<const Id> place, const Names& nodes);

[[noreturn]] void refuse_two_values(std::string_view source, std::string_view node,
                                    std::string_view attribute, float first, float second);

}  // namespace graphkeel
