#include "datasets/datasets.hpp"

#include <algorithm>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "graphkeel/dataset.hpp"
#include "io/output_folder.hpp"

namespace graphkeel {
namespace {

const std::vector<Dataset>& all_datasets() {
  static const std::vector<Dataset> all = {planted_dataset(), wordnet_dataset()};
  return all;
}

const Dataset& dataset_named(const std::string& name) {
  const auto found = std::ranges::find(all_datasets(), name, &Dataset::name);
  if (found == all_datasets().end()) {
    fail<UsageError>("There is no dataset '{}'. Choose from: {}.", name, join(datasets()));
  }
  return *found;
}

}  // namespace

std::vector<std::string> datasets() {
  std::vector<std::string> names;
  for (const Dataset& dataset : all_datasets()) names.push_back(dataset.name);
  return names;
}

OptionSpecs dataset_options(const std::string& name) { return dataset_named(name).options; }

void write_dataset(const std::string& name, const std::filesystem::path& folder,
                   const Options& options, const Monitor& monitor) {
  const Dataset& dataset = dataset_named(name);
  const Context context(1, monitor);
  const std::vector<DatasetFile> files = dataset.make(Settings(options, dataset.options));
  context.stop_if_cancelled();
  const FolderLock lock(folder);
  for (const auto& [file, table] : files) {
    write_table(table, folder / file);
    context.note(
        fmt::format("Wrote {}: {}.", (folder / file).string(), counted(table.rows(), "row")));
  }
}

}  // namespace graphkeel
