#include "model/migrate/label_stage_migration.hpp"

namespace graphkeel {

void migrate_label_stage(Tensors& tensors) {
  tensors.erase("label_stage_weights");
  if (!tensors.has("label_stage/features") || tensors.has("label_stage/folds")) return;
  // The sources of the features were fixed, and the number of folds followed the graph's size.
  tensors.set_text("label_stage/sources", "table,components,structure,activity,relations");
  const Id nodes = tensors.span<Id>("label_stage/trained_nodes", 1)[0];
  tensors.set("label_stage/folds", Array<Id>{nodes < 50000 ? 10 : 5});
}

}  // namespace graphkeel
