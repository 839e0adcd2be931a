#include "ingest/datasets/planted.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "ingest/datasets/datasets.hpp"

namespace graphkeel {
namespace {

constexpr double kOnTopicShare = 0.5;  // of attribute draws; the others ignore the community

/// Row c lists each node of community c as often as its weight, so that a uniform draw from a row,
/// or from all rows, is a draw by weight. The weights follow a power law of exponent 2.7.
Csr weighted_members(const Array<Id>& community, const PlantedShape& shape) {
  Random random(shape.seed, "planted weights");
  const double heaviest = 2 * std::sqrt(static_cast<double>(shape.nodes));
  Csr members;
  members.cols = shape.communities;
  for (Id own : community) {
    const double weight = std::min(heaviest, 2 * std::pow(random.uniform(), -1 / 1.7));
    for (int copy = 0; copy < static_cast<int>(weight); ++copy) members.add(own, 1);
    members.end_row();
  }
  return members.transposed();
}

/// Adds `count` new pairs from draw() to `links`, which ascend before and after.
template <class Draw>
void add_distinct_links(Array<Pair>& links, Index count, const Draw& draw) {
  const Index wanted = std::ssize(links) + count;
  while (std::ssize(links) < wanted) {
    const Index kept = std::ssize(links);
    while (std::ssize(links) < wanted) {
      const Pair pair = draw();
      if (pair.first != pair.second) links.push_back(ordered(pair));
    }
    std::sort(links.begin() + kept, links.end());
    std::inplace_merge(links.begin(), links.begin() + kept, links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
  }
}

struct LinkCounts {
  Index inside;
  Index across;
  Index planted_false;
};

/// Drawing until the pairs are distinct is quick only while most pairs are free.
LinkCounts checked_link_counts(const PlantedShape& shape) {
  if (shape.communities < 1 || shape.communities > shape.nodes) {
    fail<UsageError>("{} cannot form {} communities. Lower --communities.",
                     counted(shape.nodes, "node"), with_commas(shape.communities));
  }
  const auto links = static_cast<double>(shape.links);
  const Index across = shape.communities == 1 ? 0 : std::llround(shape.mixing * links);
  const LinkCounts counts = {shape.links - across, across, std::llround(shape.noise * links)};

  const auto pairs_of = [](Index nodes) { return nodes * (nodes - 1) / 2; };
  const Index size = shape.nodes / shape.communities;
  const Index inside = shape.communities * pairs_of(size) + shape.nodes % shape.communities * size;
  if (2 * counts.inside > inside || 2 * counts.across > pairs_of(shape.nodes) - inside ||
      2 * counts.planted_false > pairs_of(shape.nodes) - shape.links) {
    fail<UsageError>(
        "{} would fill over half of the pairs open to them among {} in {} communities. Lower "
        "--links or --noise, or raise --nodes.",
        counted(shape.links + counts.planted_false, "link"), counted(shape.nodes, "node"),
        with_commas(shape.communities));
  }
  return counts;
}

void plant_links(PlantedGraph& planted, const LinkCounts& counts, const PlantedShape& shape) {
  const Array<Id>& community = planted.community;
  const Csr members = weighted_members(community, shape);
  Random random(shape.seed, "planted links");
  const auto one_of = [&](std::span<const Id> ids) { return ids[random.below(std::ssize(ids))]; };

  Array<Pair> true_links;
  true_links.reserve(shape.links);
  add_distinct_links(true_links, counts.inside, [&] {
    const Id source = one_of(members.columns);
    return Pair{source, one_of(members.row(community[source]))};
  });
  add_distinct_links(true_links, counts.across, [&] {
    Pair pair;
    do {
      pair = {one_of(members.columns), one_of(members.columns)};
    } while (community[pair.first] == community[pair.second]);
    return pair;
  });

  Array<Pair> links;
  links.reserve(shape.links + counts.planted_false);
  links.assign(true_links.begin(), true_links.end());
  add_distinct_links(links, counts.planted_false, [&] {
    return Pair{static_cast<Id>(random.below(shape.nodes)),
                static_cast<Id>(random.below(shape.nodes))};
  });
  std::ranges::set_difference(links, true_links, std::back_inserter(planted.false_links));
  planted.graph.links = {std::move(links)};
}

/// Attribute a is a topic word of community a mod communities.
Attributes planted_attributes(const Array<Id>& community, const PlantedShape& shape) {
  Attributes attributes;
  for (Index a = 0; a < shape.attributes; ++a) attributes.names.add("word" + std::to_string(a));
  attributes.kinds.assign(shape.attributes, AttributeKind::presence);
  Csr values{.cols = shape.attributes};

  Random random(shape.seed, "planted attributes");
  const Index per_node = std::min(shape.attributes_per_node, shape.attributes);
  Array<Id> last_holder(shape.attributes, kNone);
  Array<Id> chosen;
  for (Id node = 0; node < shape.nodes; ++node) {
    const Index topic_words = chunk_count(shape.attributes - community[node], shape.communities);
    chosen.clear();
    while (std::ssize(chosen) < per_node) {
      const bool on_topic = topic_words > 0 && random.uniform() < kOnTopicShare;
      const Index word = on_topic ? community[node] + random.below(topic_words) * shape.communities
                                  : random.below(shape.attributes);
      if (std::exchange(last_holder[word], node) != node) chosen.push_back(static_cast<Id>(word));
    }
    std::ranges::sort(chosen);
    for (Id word : chosen) values.add(word, 1);
    values.end_row();
  }
  attributes.values = std::move(values);
  return attributes;
}

Labels planted_labels(const Array<Id>& community, const PlantedShape& shape) {
  Array<Id> labelled = all_ids(shape.nodes);
  Random(shape.seed, "planted labels").shuffle(labelled);
  labelled.resize(std::llround(shape.label_share * static_cast<double>(shape.nodes)));
  std::ranges::sort(labelled, {}, [&](Id node) { return community[node]; });

  Labels labels;
  Array<Pair> cells;
  cells.reserve(labelled.size());
  for (Id node : labelled)
    cells.push_back({node, labels.names.add(community_name(community[node]))});
  labels.of_node = Csr::from_cells(shape.nodes, labels.count(), cells);
  return labels;
}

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

DatasetFile communities_file(const Array<Id>& community) {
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

std::string community_name(Id community) { return "c" + std::to_string(community); }

PlantedGraph planted_graph(const PlantedShape& shape) {
  const LinkCounts counts = checked_link_counts(shape);
  PlantedGraph planted;
  for (Id node = 0; node < shape.nodes; ++node) {
    planted.graph.nodes.add(std::to_string(node));
    planted.community.push_back(static_cast<Id>(node % shape.communities));
  }
  Random(shape.seed, "planted communities").shuffle(planted.community);
  plant_links(planted, counts, shape);
  planted.graph.attributes = planted_attributes(planted.community, shape);
  planted.graph.labels = planted_labels(planted.community, shape);
  return planted;
}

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
