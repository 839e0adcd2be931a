// A graph's matrices, as the autoencoders read and reconstruct them. Link weights are left out.
#pragma once

#include "graph/attribute_coding.hpp"
#include "learn/nn/sampled_decoder.hpp"

namespace graphkeel {

/// `links` is the adjacency matrix, with or without self loops.
Truth link_truth(const GraphData& graph, Csr links);

Truth attribute_truth(const Attributes& attributes, const AttributeCoding& coding);

/// Only the first `count` columns: new nodes have no row in a layer that reads adjacency.
Csr first_columns(const Csr& matrix, Id count);

}  // namespace graphkeel
