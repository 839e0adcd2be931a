// keel's encoder over a whole graph, on the host and with nothing masked.
#pragma once

#include "embed/keel/keel_inputs.hpp"

namespace graphkeel {

struct EncoderWeights {
  ConstView attribute_vectors;
  ConstView node_table;
  ConstView hop_mix;
  ConstView popularity_direction;
};

struct Encoding {
  Matrix unit;
  Array<float> popularity;
};

/// Each node's input to the hops, in as many columns from `first` on as `h` has.
void encoder_inputs(const CodedAttributes& coded, const KeelInputs& inputs,
                    const EncoderWeights& weights, Index first, View h, const Context& context);

/// `propagation` is a normalised_adjacency(). Under a cap on memory or on a large graph, it takes
/// some columns at a time, since their rows are fetched at random. The result is the same.
Encoding encode_on_host(const Attributes& attributes, const KeelInputs& inputs,
                        const EncoderWeights& weights, const Csr& propagation,
                        const Context& context);

}  // namespace graphkeel
