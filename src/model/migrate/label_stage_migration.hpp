#pragma once

#include "core/tensors.hpp"

namespace graphkeel {

/// Rewrites the label tensors of a model of format 1 or 2 in format 3.
void migrate_label_stage(Tensors& tensors);

}  // namespace graphkeel
