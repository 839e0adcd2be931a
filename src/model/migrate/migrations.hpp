// What earlier releases saved.
#pragma once

#include "formats/file/tensor_file.hpp"
#include "model/fitting.hpp"

namespace graphkeel {

/// Rewrites a model of any format version in the newest, so that it answers as it did.
void migrate_model(TensorFile& file);

/// The same for a checkpoint, of a method whose training is as it was. `held` is the validation set
/// that its options draw.
void migrate_checkpoint(TensorFile& file, const ValidationSet& held);

/// keel trains in another way than it did, so its old checkpoints only start a fit. `first` is the
/// graph of their first stage, and `graph` the whole.
ModelData keel_checkpoint_as_model(const TensorFile& file, const GraphData& first, GraphPtr graph);

}  // namespace graphkeel
