#include "labels/features/feature_sources.hpp"

#include "core/errors.hpp"
#include "labels/features/structure.hpp"

namespace graphkeel {
namespace {

struct NodeFeatureSource {
  std::string_view name;  ///< in model files: never change the columns of a name
  FeatureColumns (*columns)(const FeatureSourceInputs&);
};

/// "table" comes first: NodeFeatures finds its columns there.
constexpr NodeFeatureSource kSources[] = {
    {"table", [](const auto& in) { return in.own.table_columns(in.graph.attributes); }},
    {"components", [](const auto& in) { return in.own.component_columns(in.wide, in.context); }},
    {"structure", [](const auto& in) { return structure_columns(in.links, in.context); }},
    {"activity", [](const auto& in) { return activity_columns(in.graph); }},
    {"relations", [](const auto& in) { return in.paths.link_counts(); }},
};

}  // namespace

const std::vector<std::string>& feature_sources() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const NodeFeatureSource& source : kSources) all.emplace_back(source.name);
    return all;
  }();
  return names;
}

FeatureColumns source_columns(std::span<const std::string> names,
                              const FeatureSourceInputs& inputs) {
  if (names.empty() || names[0] != kSources[0].name)
    fail("The model's features do not start with its table.");
  std::vector<FeatureColumns> parts;
  for (const std::string& name : names) {
    const auto* source = std::ranges::find(kSources, name, &NodeFeatureSource::name);
    if (source == std::end(kSources))
      fail("The model's features '{}' need a newer graphkeel.", name);
    parts.push_back(source->columns(inputs));
  }
  return side_by_side(parts);
}

}  // namespace graphkeel
