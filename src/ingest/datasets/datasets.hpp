// The example graphs. Each is a function from its options to the tables that it writes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/settings.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

struct DatasetFile {
  std::string name;
  Table table;
  std::string text = {};  ///< of a file that is no table
};

struct Dataset {
  std::string name;
  OptionSpecs options;
  std::vector<DatasetFile> (*make)(const Settings& settings);
};

Dataset planted_dataset();
Dataset wordnet_dataset();
Dataset wordnet_tables_dataset();
Dataset shop_tables_dataset();
Dataset bernoulli_dataset();
Dataset categorical_dataset();

/// A file of two columns, which takes over their values.
template <class First, class Second>
DatasetFile two_columns(std::string file, std::string first_name, std::vector<First> first,
                        std::string second_name, std::vector<Second> second) {
  DatasetFile made = {std::move(file)};
  made.table.columns.push_back({std::move(first_name), std::move(first)});
  made.table.columns.push_back({std::move(second_name), std::move(second)});
  return made;
}

}  // namespace graphkeel
