#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

std::vector<std::string> datasets();

OptionSpecs dataset_options(const std::string& name);

/// Writes an example graph as edges.csv, features.csv and labels.csv, or as tables and graph.toml.
void write_dataset(const std::string& name, const std::filesystem::path& folder,
                   const Options& options = {}, const Monitor& monitor = {});

}  // namespace graphkeel
