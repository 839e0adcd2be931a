#include "ingest/datasets/datasets.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "formats/file/output_folder.hpp"
#include "graphkeel/dataset.hpp"

namespace graphkeel {
namespace {

const std::vector<Dataset>& all_datasets() {
  static const std::vector<Dataset> all = {planted_dataset(),        wordnet_dataset(),
                                           wordnet_tables_dataset(), shop_tables_dataset(),
                                           bernoulli_dataset(),      categorical_dataset()};
  return all;
}

const Dataset& dataset_named(const std::string& name) {
  const auto found = std::ranges::find(all_datasets(), name, &Dataset::name);
  if (found == all_datasets().end()) {
    fail<UsageError>("There is no dataset '{}'. Choose from: {}.", name, join(datasets()));
  }
  return *found;
}

/// Users' own graphs have these file names too.
void refuse_to_replace(const std::filesystem::path& old, const std::filesystem::path& fresh) {
  if (!std::filesystem::is_regular_file(old)) return;
  std::ifstream old_file(old, std::ios::binary);
  std::ifstream fresh_file(fresh, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  if (std::equal(Bytes(old_file), Bytes(), Bytes(fresh_file), Bytes())) return;
  fail<Error>("{} already exists and holds something else. Remove it, or choose another folder.",
              old.string());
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
  std::vector<std::string> names(files.size());
  std::ranges::transform(files, names.begin(), &DatasetFile::name);
  write_together(folder, names, [&](const std::filesystem::path& staging) {
    for (const DatasetFile& file : files) {
      file.text.empty() ? write_table(file.table, staging / file.name)
                        : write_file(staging / file.name, file.text);
      refuse_to_replace(folder / file.name, staging / file.name);
    }
  });
  for (const auto& [file, table, text] : files) {
    if (!text.empty()) continue;
    context.note(
        fmt::format("Wrote {}: {}.", (folder / file).string(), counted(table.rows(), "row")));
  }
}

}  // namespace graphkeel
