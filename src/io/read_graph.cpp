#include "io/read_graph.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/column_names.hpp"
#include "io/open_input.hpp"
#include "io/read_attributes.hpp"
#include "io/read_labels.hpp"
#include "io/read_links.hpp"
#include "io/sides.hpp"
#include "io/unmatched.hpp"

namespace graphkeel {
namespace {

/// All inputs, with nodes numbered in the order they were met.
struct GraphRows {
  LinkRows links;
  Id linked = 0;  // the nodes below this are in the links
  std::vector<Id> nodes;
  AttributeRows attributes;
  LabelRows labels;
  std::optional<SplitRows> split;
};

Input open_for(Intake& intake, const Source& source, Role role) {
  return open_input(source, role, intake.options,
                    [&](std::string_view id) { return intake.has_node(id); });
}

Input open_with_rows(Intake& intake, const Source& source, Role role) {
  Input input = open_for(intake, source, role);
  if (input.sheet.sample.empty()) fail("{} has no rows.", input.sheet.name);
  return input;
}

const std::filesystem::path* path_of(const std::optional<Source>& source) {
  return source ? std::get_if<std::filesystem::path>(&*source) : nullptr;
}

void require_one_standard_input(const GraphSources& sources) {
  const auto* links = std::get_if<std::filesystem::path>(&sources.links);
  int readers = 0;
  for (const auto* path : {links, path_of(sources.attributes), path_of(sources.labels),
                           path_of(sources.split), path_of(sources.nodes)}) {
    readers += path != nullptr && *path == "-" ? 1 : 0;
  }
  if (readers > 1) fail<UsageError>("Only one input can be '-', standard input.");
}

/// Reads what the user gave, or else what came in one file with the links or the attributes.
void read_node_data(const GraphSources& sources, Input brought, Intake& intake, GraphRows& rows) {
  const ReadOptions& options = intake.options;
  if (sources.attributes) {
    Input input = open_with_rows(intake, *sources.attributes, Role::attributes);
    brought.attributes = std::move(input.sheet);
    if (input.labels) brought.labels = std::move(input.labels);
  }
  if (sources.labels) {
    brought.labels = open_with_rows(intake, *sources.labels, Role::labels).sheet;
  } else if (!options.label_column.empty() && brought.attributes) {
    brought.labels = brought.attributes;
  } else if (!options.label_column.empty()) {
    fail<UsageError>("--label-column needs --labels or --attributes.");
  }
  if (brought.labels) rows.labels = read_label_rows(*brought.labels, intake);

  if (brought.attributes) {
    // Labels among the attributes would give the answers away.
    Sheet& sheet = *brought.attributes;
    std::string left_out;
    if (std::ranges::count(sheet.header, rows.labels.column) > 0) left_out = rows.labels.column;
    if (brought.labels && brought.labels->name == sheet.name && !options.label_column.empty()) {
      left_out = options.label_column;
    }
    if (!left_out.empty()) {
      sheet.remark(
          fmt::format("column {} holds the labels, so it is no attribute", excerpt(left_out)));
    }
    rows.attributes = read_attribute_rows(sheet, intake, left_out);
    if (sources.attributes && rows.attributes.names.size() == 0) {
      intake.reading.warnings.push_back(sheet.name + " gives no attribute.");
    }
  } else if (!options.text.empty() || !options.categories.empty() || !options.ignore.empty()) {
    fail<UsageError>("--text, --categories and --ignore name columns of --attributes.");
  }
}

GraphRows read_rows(const GraphSources& sources, Intake& intake) {
  GraphRows rows;
  Input links = open_with_rows(intake, sources.links, Role::links);
  rows.links = read_link_rows(links.sheet, intake);
  links.sheet = {};  // frees the text
  rows.linked = intake.nodes.size();
  if (links.nodes) rows.nodes = read_node_rows(*links.nodes, intake);
  if (sources.nodes) {
    Input input = open_for(intake, *sources.nodes, Role::nodes);
    if (input.sheet.width == 0) fail("{} has no column.", input.sheet.name);
    const std::vector<Id> more = read_node_rows(input.sheet, intake);
    rows.nodes.insert(rows.nodes.end(), more.begin(), more.end());
  }
  read_node_data(sources, std::move(links), intake, rows);
  if (sources.split) {
    Input input = open_with_rows(intake, *sources.split, Role::split);
    rows.split = read_split_rows(input.sheet, intake);
  }
  return rows;
}

std::vector<std::uint8_t> mentions_of(const GraphRows& rows, std::span<const Id> place) {
  std::vector<std::uint8_t> mentions(place.size());
  const auto mark = [&](std::span<const Id> nodes, Mention input) {
    for (Id node : nodes) mentions[place[node]] |= input;
  };
  mark(all_ids(rows.linked), kInLinks);
  mark(rows.nodes, kInNodes);
  mark(rows.attributes.nodes, kInAttributes);
  mark(rows.labels.nodes, kInLabels);
  if (rows.split) mark(rows.split->nodes, kInSplit);
  return mentions;
}

/// Adds the links of `old` to those of `graph`.
void keep_old_links(const GraphData& old, GraphData& graph) {
  std::vector<std::pair<Pair, float>> all;
  for (const GraphData* part : {&old, &std::as_const(graph)}) {
    for (Index link = 0; link < part->link_count(); ++link) {
      all.emplace_back(part->links[link], part->weights.empty() ? 1 : part->weights[link]);
    }
  }
  std::inplace_merge(all.begin(), all.begin() + old.link_count(), all.end());
  const bool weighted = !old.weights.empty() || !graph.weights.empty();
  graph.links.clear();
  graph.weights.clear();
  for (const auto& [link, weight] : all) {
    graph.links.push_back(link);
    if (weighted) graph.weights.push_back(weight);
  }
}

/// Leaves out what the inputs for new nodes say about old ones alone.
void drop_old_rows(const GraphData& old, GraphRows& rows, Reading& reading) {
  const auto drop = [](std::vector<Pair>& pairs, std::vector<float>& values, const auto& is_old) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (is_old(pairs[i])) continue;
      if (!values.empty()) values[kept] = values[i];
      pairs[kept++] = pairs[i];
    }
    if (!values.empty()) values.resize(kept);
    const auto dropped = static_cast<Index>(pairs.size() - kept);
    pairs.resize(kept);
    return dropped;
  };
  const Index links = drop(rows.links.ends, rows.links.weights,
                           [&](Pair ends) { return ordered(ends).second < old.size(); });
  if (links > 0) {
    reading.warnings.push_back(
        fmt::format("Left out {} between nodes that the model has. To add such links, fit again "
                    "with --from.",
                    counted(links, "row")));
  }
  drop(rows.attributes.cells, rows.attributes.values,
       [&](Pair cell) { return cell.first < old.size(); });
  std::erase_if(rows.attributes.nodes, [&](Id node) { return node >= old.size(); });
  if (!rows.attributes.nodes.empty()) {
    reading.warnings.push_back(
        fmt::format("Left out the new attributes of {} that the model has: {}.",
                    counted(std::ssize(rows.attributes.nodes), "node"),
                    excerpts(old.nodes.text_of(rows.attributes.nodes))));
  }
}

}  // namespace

GraphData read_graph(const GraphSources& sources, const Options& options, const Context& context) {
  Intake intake{ReadOptions(options), context};
  require_one_standard_input(sources);
  GraphRows rows = read_rows(sources, intake);

  auto [nodes, place] = intake.nodes.sorted();
  intake.nodes = {};
  GraphData graph{std::move(nodes)};
  note_unmatched(graph.nodes, mentions_of(rows, place), intake.reading);
  graph.attributes = build_attributes(std::move(rows.attributes), place, graph.nodes);
  graph.labels = build_labels(std::move(rows.labels), place);
  if (const std::string twins = near_twins(graph.labels.names); !twins.empty()) {
    intake.reading.warnings.push_back("The labels " + twins + ".");
  }
  if (rows.split) {
    graph.split.resize(graph.size());
    for (Id node = 0; node < std::ssize(rows.split->of_node); ++node) {
      graph.split[place[node]] = rows.split->of_node[node];
    }
  }
  if (intake.options.bipartite) assign_sides(rows.links.ends, place, intake, graph);
  merge_links(std::move(rows.links), place, intake, graph);
  if (graph.links.empty()) {
    fail("{} has no link between two nodes. {}", intake.reading.inputs[0].name,
         intake.reading.remarks.back());
  }
  intake.announce();
  intake.reading.repeats = intake.options.repeats;
  graph.reading = reading_to_json(intake.reading);
  return graph;
}

GraphData read_new_nodes(const GraphData& old, const NewNodes& sources, const Options& options,
                         const Context& context) {
  Intake intake{ReadOptions(options), context, IdPool(old.nodes)};
  intake.options.prefix_sides = has_side_prefixes(old);
  if (intake.options.repeats == "auto")
    intake.options.repeats = reading_from_json(old.reading).repeats;

  GraphRows rows;
  rows.attributes.names = IdPool(old.attributes.names);
  rows.attributes.kinds = old.attributes.kinds;
  if (sources.links) {
    Input input = open_for(intake, *sources.links, Role::links);
    rows.links = read_link_rows(input.sheet, intake);
  }
  if (sources.attributes) {
    Input input = open_for(intake, *sources.attributes, Role::attributes);
    rows.attributes = read_attribute_rows(input.sheet, intake, "", &old.attributes);
  }
  if (intake.nodes.size() == old.size()) {
    fail("The new attributes and links name no node that the model lacks.");
  }
  drop_old_rows(old, rows, intake.reading);
  const std::vector<Pair> old_cells = old.attributes.values.cells();
  rows.attributes.cells.insert(rows.attributes.cells.end(), old_cells.begin(), old_cells.end());
  rows.attributes.values.insert(rows.attributes.values.end(), old.attributes.values.values.begin(),
                                old.attributes.values.values.end());

  auto [nodes, place] = intake.nodes.sorted();
  GraphData graph{.nodes = std::move(nodes),
                  .labels = old.labels,
                  .split = old.split,
                  .side = old.side,
                  .reading = old.reading};
  graph.attributes = build_attributes(std::move(rows.attributes), place, graph.nodes);
  graph.labels.of_node.offsets.resize(graph.size() + 1, graph.labels.of_node.size());
  if (!graph.split.empty()) graph.split.resize(graph.size());
  if (old.bipartite()) assign_sides(rows.links.ends, place, intake, graph);
  merge_links(std::move(rows.links), place, intake, graph);
  keep_old_links(old, graph);
  intake.announce();
  return graph;
}

}  // namespace graphkeel
