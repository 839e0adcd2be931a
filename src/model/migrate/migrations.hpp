// What earlier releases saved.
#pragma once

#include "formats/file/tensor_file.hpp"
#include "model/fitting.hpp"

namespace graphkeel {

/// Rewrites a model of any format version in the newest, so that it answers as it did.
void migrate_model(TensorFile& file);

/// Gives a checkpoint the options that came after its release, at the values that it had in effect.
void migrate_checkpoint_options(TensorFile& file);

/// Rewrites a checkpoint of this graph in the newest format. Where the method no longer trains as
/// it did, the parameters go into `start`, and `plan` starts from that in place of resuming.
void migrate_checkpoint(TensorFile& file, const GraphPtr& graph, const Settings& settings,
                        ModelData& start, FitPlan& plan, const Context& context);

}  // namespace graphkeel
