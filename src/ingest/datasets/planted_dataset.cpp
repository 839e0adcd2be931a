#include <limits>

#include "ingest/datasets/datasets.hpp"
#include "ingest/datasets/planted.hpp"

namespace graphkeel {
namespace {

constexpr Index kPlantedLinksPerNode = 5;

// A node's id is its row, so nodes are written as numbers: a quarter of the memory of text.
DatasetFile planted_links_file(std::string file, std::span<const Pair> links) {
  std::vector<Index> sources(links.size());
  std::vector<Index> targets(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    sources[i] = links[i].first;
    targets[i] = links[i].second;
  }
  return two_columns(std::move(file), "source", std::move(sources), "target", std::move(targets));
}

DatasetFile planted_cells_file(std::string file, std::string column, const Csr& cells,
                               const Names& names) {
  std::vector<Index> nodes;
  nodes.reserve(cells.size());
  for (Index node = 0; node < cells.rows(); ++node)
    nodes.insert(nodes.end(), cells.count(node), node);
  return two_columns(std::move(file), "node", std::move(nodes), std::move(column),
                     names.text_of(cells.columns));
}

DatasetFile communities_file(const std::vector<Id>& community) {
  std::vector<Index> nodes;
  std::vector<std::string> names;
  for (Id own : community) {
    nodes.push_back(std::ssize(nodes));
    names.push_back(community_name(own));
  }
  return two_columns("communities.csv", "node", std::move(nodes), "label", std::move(names));
}

std::vector<DatasetFile> planted_files(const Settings& settings) {
  const Index nodes = settings.integer("nodes");
  const Index links = settings.integer("links");
  const auto [graph, community, false_links] = planted_graph({
      .nodes = nodes,
      .links = links > 0 ? links : kPlantedLinksPerNode * nodes,
      .communities = settings.integer("communities"),
      .attributes = settings.integer("attributes"),
      .attributes_per_node = settings.integer("attributes-per-node"),
      .mixing = settings.number("mixing"),
      .noise = settings.number("noise"),
      .label_share = settings.number("label-share"),
      .seed = static_cast<std::uint64_t>(settings.integer("seed")),
  });
  const Attributes& words = graph.attributes;
  const Labels& labels = graph.labels;
  std::vector<DatasetFile> files;
  files.push_back(planted_links_file("edges.csv", graph.links.ends));
  files.push_back(planted_cells_file("features.csv", "attribute", *words.values, words.names));
  files.push_back(planted_cells_file("labels.csv", "label", labels.of_node, labels.names));
  files.push_back(planted_links_file("false_links.csv", false_links));
  files.push_back(communities_file(community));
  return files;
}

}  // namespace

Dataset planted_dataset() {
  const PlantedShape usual;
  constexpr double kMaxNodes = 5e8;  // the nodes, repeated by weight, must number under 2^32
  constexpr double kMaxAttributes = std::numeric_limits<Id>::max();
  return {
      "planted",
      {
          {"nodes", usual.nodes, "The number of nodes", 2, kMaxNodes},
          {"links", Index{0}, "The number of true links; 0 gives five for each node", 0, 1e12},
          {"communities", usual.communities, "The number of communities, of equal size", 1},
          {"attributes", usual.attributes, "The number of distinct attributes", 0, kMaxAttributes},
          {"attributes-per-node", usual.attributes_per_node, "The attributes of each node", 0},
          {"mixing", usual.mixing, "The share of true links that leave their community", 0, 1},
          {"noise", usual.noise, "False links added for each true one", 0, 100},
          {"label-share", usual.label_share, "The share of nodes that have a label", 0, 1},
          {"seed", Index{0}, "The seed of every random choice", 0},
      },
      planted_files};
}

}  // namespace graphkeel
