// Nodes and events that join a graph after it was read.
#include <algorithm>
#include <set>
#include <utility>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/graph_rows.hpp"
#include "ingest/graph/links/read_links.hpp"
#include "ingest/graph/open_input.hpp"
#include "ingest/graph/read_attributes.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/graph/typed_rows.hpp"

namespace graphkeel {
namespace {

/// The nodes that the inputs name, in the order that the grown graph has them in.
struct NamedNodes {
  NamedNodes(const IdPool& pool, const Names& of_graph) : place(pool.size()) {
    const auto [sorted, sorted_place] = pool.sorted();
    Array<Id> number = numbers_among(sorted, of_graph);
    Id next = of_graph.size();
    for (Id& each : number) each = each == kNone ? next++ : each;
    Array<Id> order = all_ids(pool.size());
    std::ranges::sort(order, {}, [&](Id k) { return number[k]; });
    names = sorted.reordered(order);
    numbers = picked(number, order);
    place = picked(inverse_of(order), sorted_place);
    old_count = pool.size() - (next - of_graph.size());
  }

  bool is_old(Id of_pool) const { return place[of_pool] < old_count; }

  /// With the numbers of the grown graph, which keep the rows in order.
  LinkTable in_graph(LinkTable links) const {
    Array<Pair> ends = links.ends.copy();
    for (Pair& link : ends) link = {numbers[link.first], numbers[link.second]};
    links.ends = std::move(ends);
    return links;
  }

  Names names;
  Array<Id> numbers;  // of each, in the grown graph
  Array<Id> place;    // among them, of each id of the pool
  Id old_count;       // the graph's own come first
};

/// Leaves out what the inputs for new nodes say about old ones alone.
void drop_old_rows(const GraphData& old, const NamedNodes& named, LinkRows& link_rows,
                   AttributeRows& attributes, ReadReport& reading) {
  const auto drop = [](const auto& is_old, Array<Pair>& pairs, auto&... columns) {
    Array<Id> kept = all_ids(std::ssize(pairs));
    const auto dropped = std::erase_if(kept, [&](Id i) { return is_old(pairs[i]); });
    pairs = picked(pairs, kept);
    ((columns = columns.empty() ? columns : picked(columns, kept)), ...);
    return static_cast<Index>(dropped);
  };
  const Index links = drop(
      [&](Pair ends) {
        return !old.timed() && named.is_old(ends.first) && named.is_old(ends.second);
      },
      link_rows.ends, link_rows.weights, link_rows.relations);
  if (links > 0) {
    reading.warnings.push_back(
        fmt::format("Left out {} between nodes that the model has. To add such links, fit again "
                    "with --from.",
                    counted(links, "row")));
  }
  drop([&](Pair cell) { return named.is_old(cell.first); }, attributes.cells, attributes.values);
  std::erase_if(attributes.nodes, [&](Id node) { return !named.is_old(node); });
  if (!attributes.nodes.empty()) {
    reading.warnings.push_back(
        fmt::format("Left out the new attributes of {} that the model has: {}.",
                    counted(std::ssize(attributes.nodes), "node"),
                    excerpts(named.names.text_of(picked(named.place, attributes.nodes)))));
  }
}

/// Makes the options read new links as those of `old` were read.
void follow_old_links(const GraphView& old, ReadOptions& options) {
  if (!options.relation.empty() && !old.typed()) {
    fail<UsageError>("The model's links have no relations. Drop --relation, or fit again with it.");
  }
  if (options.directed && !old.oriented() && !old.typed()) {
    fail<UsageError>("The model's links have no direction. Drop --directed, or fit again with it.");
  }
  if (options.timed() && !old.timed()) {
    fail<UsageError>("The model's links have no times. Drop --time, or fit again with it.");
  }
  const ReadReport reading = reading_from_json(old.reading);
  options.known_tokenizer = reading.tokenizer;
  if (reading.tokenizer > kTokenizerVersion)
    fail("The model's way to read text needs a newer graphkeel.");
  options.prefix_sides = false;
  if (has_side_prefixes(old)) options.use_side_prefixes();
  options.known_cells = reading.cells;
  options.shared_texts = reading.shared_texts;
  options.drop_missing_ends |= reading.options.contains("drop-missing-ends");
  if (reading.options.contains("lists"))
    options.known_lists = split_list(reading.options.at("lists"));
  options.directed = old.directed();
  options.known_times = known_times(old);
  const bool found_elsewhere = reading.layout.source > 0 && !reading.options.contains("columns");
  if ((old.timed() || old.oriented() || found_elsewhere) && !old.heterogeneous())
    options.known_layout = reading.layout;
  if (old.timed()) {
    options.drop_negative |= reading.options.contains("drop-negative");
    if (options.decimal == "auto" && reading.options.contains("decimal")) {
      options.decimal = reading.options.at("decimal");
    }
  } else if (options.repeats == "auto" && reading.options.contains("repeats")) {
    options.repeats = reading.options.at("repeats");
  }
}

/// The columns that these attributes were coded from, which mark a header.
std::vector<std::string> coded_columns(const Names& attributes, bool typed) {
  std::set<std::string> columns;
  for (Id attribute = 0; attribute < attributes.size(); ++attribute) {
    const std::string_view name = attributes[attribute];
    const std::size_t mark = std::min(name.find(kCategoryMark), name.find(kWordMark));
    const std::size_t first = typed ? name.find(kColumnMark) + 1 : 0;
    if (mark != std::string_view::npos) columns.emplace(name.substr(first, mark - first));
  }
  return {columns.begin(), columns.end()};
}

/// The one that is asked for, or else those that gave `old` its names.
Line name_columns(const GraphData& old, const ReadOptions& options) {
  if (!options.name_column.empty()) return {options.name_column};
  return old.titles.empty() ? Line()
                            : split_list(reading_from_json(old.reading).options["name-column"]);
}

void give_latest_time(const GraphData& old, LinkRows& rows, ReadContext& reader) {
  const double latest = reader.options.known_times->last;
  rows.times.assign(rows.ends.size(), latest);
  reader.reading.remarks.push_back(
      fmt::format("The new links have no column of times, so they get the model's latest, {}. "
                  "--time names one.",
                  time_text(old, latest)));
}

/// The events that `old` lacks. Each of its own accounts for one with the same ends and time.
LinkTable unseen_events(const LinkTable& old, const LinkTable& events, ReadReport& reading) {
  Array<Id> unseen;
  for (Id row = 0; row < events.size();) {
    const auto key = events.key(row);
    Id end = row;
    while (end < events.size() && events.key(end) == key) ++end;
    Index next = old.rows_between(events.ends[row]).first;
    while (next < old.size() && old.key(next) < key) ++next;
    Index old_end = next;
    while (old_end < old.size() && old.key(old_end) == key) ++old_end;
    // Ties ascend by weight, which tells the new ones among them.
    for (Index wanted = (end - row) - (old_end - next); row < end && wanted > 0; ++row) {
      while (next < old_end && old.weight(next) < events.weight(row)) ++next;
      if (next < old_end && old.weight(next) == events.weight(row)) {
        ++next;
      } else {
        unseen.push_back(row);
        --wanted;
      }
    }
    row = end;
  }
  if (const Index seen = events.size() - std::ssize(unseen); seen > 0) {
    reading.remarks.push_back(fmt::format("Of {}, the model has {} already.",
                                          counted(events.size(), "event"), with_commas(seen)));
  }
  return events.rows_at(unseen);
}

/// Reads the attributes of one type, whose new nodes it adds to `types`.
AttributeRows read_typed_attributes(RowSource& table, const GraphData& old, ReadContext& reader,
                                    Array<NodeType>& types) {
  ReadOptions& options = reader.options;
  const NodeType type = type_described(table, old);
  options.node_type = old.schema.node_types[type];
  for (std::string& column : options.known_lists)
    column = column.starts_with(options.column_prefix())
                 ? column.substr(options.column_prefix().size())
                 : "";
  AttributeRows rows = read_attribute_rows(table, reader, "", &old.attributes);
  types.resize(reader.nodes.size(), type);
  return rows;
}

void merge_typed_links(const GraphView& old, const LinkRows& rows, std::span<const Id> place,
                       ReadContext& reader, GraphData& graph) {
  std::vector<RelationRows> relations;
  for (LinkRows& part : rows_by_relation(rows, static_cast<Id>(old.schema.relations.size()))) {
    if (old.schema.relations[relations.size()].untimed) part.times.clear();
    relations.push_back({std::move(part), reader.options});
  }
  const std::optional<KnownTimes> times = known_times(old);
  merge_relations(std::move(relations), place, times ? std::optional(times->first) : std::nullopt,
                  reader, graph);
}

}  // namespace

Addition read_new_nodes(const GraphView& old, const NewNodes& sources, const Options& options,
                        const Context& context) {
  ReadContext reader{.options = ReadOptions(options), .context = context, .earlier = &old.nodes};
  follow_old_links(old, reader.options);

  LinkRows links;
  AttributeRows attributes;
  attributes.names = IdPool(old.attributes.names);
  attributes.kinds = old.attributes.kinds;
  // Sides that no schema named are found as they were for the fit.
  const bool named_types = has_type_prefixes(old) && !reader.options.prefix_sides;
  const bool by_relation = old.typed() || named_types;
  Array<NodeType> types;
  TitleRows titles;
  if (sources.links && by_relation) {
    links = read_typed_links(*sources.links, old, reader, types);
  } else if (sources.links) {
    Input input = open_input(reader, *sources.links, Role::links);
    links = read_link_rows(input.table, reader);
  }
  if (old.timed() && links.times.size() < links.ends.size()) give_latest_time(old, links, reader);
  if (sources.attributes) {
    reader.options.known_columns = coded_columns(old.attributes.names, named_types);
    if (named_types)  // the column of ids is often called as their type is
      std::ranges::copy(old.schema.node_types, std::back_inserter(reader.options.known_columns));
    Input input = open_input(reader, *sources.attributes, Role::attributes);
    const RowSource whole = input.table;
    const Line named_by = name_columns(old, reader.options);
    for (const std::string& column : named_by) {
      if (column_called(whole, column)) reader.options.name_column = column;
    }
    attributes = named_types ? read_typed_attributes(input.table, old, reader, types)
                             : read_attribute_rows(input.table, reader, "", &old.attributes);
    for (const std::string& column : named_by) titles.read(whole, column, reader);
  }
  const NamedNodes named(reader.nodes, old.nodes);
  if (named.old_count == named.names.size() && !(old.timed() && sources.links)) {
    fail("The new attributes and links name no node that the model lacks.");
  }
  drop_old_rows(old, named, links, attributes, reader.reading);
  attributes.dense.attributes = old.attributes.dense.attributes;

  // A graph of the named nodes alone.
  GraphData graph{.nodes = named.names, .schema = old.schema};
  graph.attributes = build_attributes(std::move(attributes), named.place, graph.nodes);
  graph.titles = titles.placed(named.place);
  const Array<Id> fresh = all_ids(graph.size(), named.old_count);
  Addition addition{.attributes = graph.attributes.rows_at(fresh),
                    .titles = graph.titles.rows_at(fresh)};
  for (Id node : fresh) addition.nodes.add(graph.nodes[node]);
  if (!old.node_type.empty()) {
    Array<NodeType> known = picked(old.node_type, std::span(named.numbers).first(named.old_count));
    if (old.bipartite() && !named_types) {
      graph.node_type = std::move(known);
      addition.has_guessed_sides = assign_sides(links.ends, named.place, reader, graph, &old);
    } else {
      types.resize(graph.size());
      Array<NodeType> all = picked(types, inverse_of(named.place));
      std::ranges::copy(known, all.begin());
      graph.node_type = std::move(all);
    }
    addition.types = picked(graph.node_type, fresh);
  }
  if (by_relation) {
    merge_typed_links(old, links, named.place, reader, graph);
  } else {
    merge_links(std::move(links), named.place, reader, graph);
  }
  addition.links = named.in_graph(graph.links);
  if (old.timed()) addition.links = unseen_events(old.links, addition.links, reader.reading);
  ReadReport unheard;
  addition.loops = unseen_events(old.loops, named.in_graph(graph.loops), unheard);
  reader.announce();
  return addition;
}

}  // namespace graphkeel
