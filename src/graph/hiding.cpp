#include "graph/hiding.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "core/permutation.hpp"
#include "core/tokenizer.hpp"
#include "graph/facts.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {
namespace {

/// Up to `count` distinct draws that `accept` lets through. A dense graph may have fewer.
template <class Draw, class Accept>
Array<Pair> distinct_pairs(Index count, const Draw& draw, const Accept& accept) {
  Array<Pair> pairs;
  std::unordered_set<Index> seen;
  for (Index tries = 20 * count + 1000; tries > 0 && std::ssize(pairs) < count; --tries) {
    const Pair pair = draw();
    if (accept(pair) && seen.insert(Index{pair.first} << 32 | pair.second).second) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

template <class T>
const T& any_of(const Array<T>& items, Random& random) {
  return items[random.below(std::ssize(items))];
}

HiddenLinks split_by_pair(const GraphData& graph, std::span<const Id> rows, Index count,
                          double one_way_share, Random& random) {
  const LinkTable& links = graph.links;
  Array<Id> firsts;  // a row of each pair
  for (Id row : rows) {
    if (firsts.empty() || links.pair(firsts.back()) != links.pair(row)) firsts.push_back(row);
  }
  const Index wanted = count * std::ssize(firsts) / std::ssize(rows);
  if (graph.one_way() && one_way_share > 0) {
    const double returned = returned_shares(graph)[0];
    one_way_share *= lone_share(1 - returned, returned);
  }
  HiddenLinks split;
  for (Id row : sample(std::move(firsts), wanted, random)) {
    const Pair link = links.ends[row];
    if (!graph.one_way() || !graph.has_link(reversed(link))) {
      split.pairs.push_back(link);
    } else if (random.uniform() < one_way_share) {
      split.pairs.push_back(random.below(2) == 0 ? link : reversed(link));
    } else {
      split.pairs.insert(split.pairs.end(), {link, reversed(link)});
    }
  }
  split.rows = rows_of(graph, split.pairs);
  return split;
}

/// The links of the `rows` of a window, which ascend and which `before` hides.
HiddenLinks window_split(const GraphData& before, Array<Id> rows, Random& random) {
  const Array<std::uint8_t> exists = predictable_nodes(before);
  HiddenLinks split{std::move(rows)};
  Pair last;
  for (Id row : split.rows) {
    const Pair link = before.heterogeneous() ? before.links.pair(row) : before.links.ends[row];
    if (std::exchange(last, link) == link || !exists[link.first] || !exists[link.second]) continue;
    (before.has_link(link) ? split.repeats : split.pairs).push_back(link);
  }
  random.shuffle(split.pairs);
  random.shuffle(split.repeats);
  return split;
}

HiddenLinks split_by_time(const GraphData& graph, Array<Id> window, Random& random) {
  GraphData before = graph;
  hide_links(before, window);
  if (graph.heterogeneous()) {
    const Array<Id> untimed = untimed_spellings(before, triples_at(graph, window), random);
    hide_links(before, untimed);
    const auto added = window.insert(window.end(), untimed.begin(), untimed.end());
    std::inplace_merge(window.begin(), added, window.end());
  }
  return window_split(before, std::move(window), random);
}

/// Gives each row a relation that joins the types of its ends, and turns the row to suit it.
void fit_relations(const GraphData& graph, LinkTable& rows, Random& random) {
  const std::vector<Relation>& all = graph.schema.relations;
  Array<Pair> ends;
  Array<Id> relations;
  for (Index row = 0; row < rows.size(); ++row) {
    Pair link = random.below(2) == 0 ? rows.ends[row] : reversed(rows.ends[row]);
    Id relation = rows.relation(row);
    while (!graph.may_link(link.first, link.second, relation)) {
      link = reversed(link);
      if (!graph.may_link(link.first, link.second, relation))
        relation = static_cast<Id>((relation + 1) % all.size());
    }
    ends.push_back(all[relation].directed ? link : ordered(link));
    relations.push_back(relation);
  }
  rows.ends = std::move(ends);
  rows.relations = std::move(relations);
}

}  // namespace

Array<Pair> HiddenLinks::all_pairs() const {
  Array<Pair> all = pairs;
  all.insert(all.end(), repeats.begin(), repeats.end());
  return all;
}

Array<Id> latest_events(const GraphData& graph, std::span<const Id> rows, Index count) {
  Array<Id> window(rows.begin(), rows.end());
  std::erase_if(window, [&](Id row) { return !graph.is_event(row); });
  if (window.empty()) return {};
  count = std::min(count, std::ssize(rows)) * std::ssize(window) / std::ssize(rows);
  if (count == 0) return {};
  const LinkTable& links = graph.links;
  Array<double> times = picked(links.times, window);
  std::ranges::nth_element(times, times.end() - count);
  const double cut = times.end()[-count];
  const Index later = std::ranges::count_if(times, [&](double time) { return time > cut; });
  const Index from_cut = later + std::ranges::count(times, cut);
  const Index events =
      std::ranges::count_if(graph.link_rows(), [&](Id row) { return graph.is_event(row); });
  const bool hides_cut = from_cut < events && (later == 0 || from_cut - count <= count - later);
  std::erase_if(window, [&](Id row) {
    return links.time(row) < cut || (!hides_cut && links.time(row) == cut);
  });
  return window;
}

HiddenLinks split_links(const GraphData& graph, std::span<const Id> rows, Index count,
                        Random& random, double one_way_share) {
  count = std::min(count, std::ssize(rows));
  if (count == 0) return {};
  if (!graph.timed()) return split_by_pair(graph, rows, count, one_way_share, random);
  Array<Id> window = latest_events(graph, rows, count);
  return window.empty() ? HiddenLinks() : split_by_time(graph, std::move(window), random);
}

Array<Id> rows_of(const GraphData& graph, std::span<const Pair> pairs) {
  Array<Id> rows;
  for (const Pair pair : pairs) {
    for (auto [row, last] = graph.links.rows_between(pair); row < last; ++row) {
      if (graph.shows(row) && (!graph.one_way() || graph.links.ends[row] == pair))
        rows.push_back(row);
    }
  }
  return rows;
}

Array<Pair> draw_non_links(const GraphData& graph, Index count, Random& random, PairDraw how) {
  if (graph.link_count() == 0 || count == 0) return {};
  const bool by_degree = how == PairDraw::hubs || how == PairDraw::two_hop;
  const Csr neighbours = by_degree ? adjacency(graph) : Csr();
  Array<Id> sides[2];
  const Array<std::uint8_t> exists = predictable_nodes(graph);
  for (Id node = 0; node < graph.size(); ++node) {
    if (exists[node]) sides[graph.side_of(node)].push_back(node);
  }
  const Array<Id>& targets = sides[graph.bipartite() ? 1 : 0];
  const Array<Id> spammers =
      how == PairDraw::spammer ? sample(sides[0], (count + 99) / 100, random) : Array<Id>();
  const auto beside = [&](Id node) {
    return neighbours.row(node)[random.below(neighbours.count(node))];
  };
  const auto draw = [&] {
    if (!by_degree) {
      return ordered({any_of(how == PairDraw::spammer ? spammers : sides[0], random),
                      any_of(targets, random)});
    }
    const Id hub = any_of(neighbours.columns, random);
    if (how == PairDraw::hubs) return ordered({hub, any_of(neighbours.columns, random)});
    // Across two sides, the nearest non-links are three hops apart.
    return ordered({beside(hub), graph.bipartite() ? beside(beside(hub)) : beside(hub)});
  };
  Array<Pair> pairs = distinct_pairs(count, draw, [&](Pair pair) {
    return graph.may_link(pair.first, pair.second) && !graph.linked(pair);
  });
  for (Pair& pair : pairs) {
    if (graph.directed()) pair = graph.as_given(random.below(2) == 0 ? pair : reversed(pair));
  }
  return pairs;
}

Array<Pair> flag_cells(const Attributes& attributes) {
  Array<Pair> cells = attributes.values->cells();
  std::erase_if(cells, [&](Pair cell) {
    return attributes.is_numeric(cell.second) || attributes.is_piece(cell.second);
  });
  return cells;
}

LabelledPairs draw_attribute_cases(const Attributes& attributes, Array<Pair> cells, Index count,
                                   Index rounds, Random& random) {
  const auto column_of = [&](Id attribute) {  // empty for flags and words
    const std::string_view name = attributes.names[attribute];
    return name.substr(0, name.find(kCategoryMark) + 1);
  };
  std::map<std::string_view, Array<Id>> columns;
  for (Id j = 0; j < attributes.count(); ++j) {
    if (!attributes.is_numeric(j) && !attributes.is_piece(j)) columns[column_of(j)].push_back(j);
  }
  LabelledPairs cases;
  std::vector<Array<Pair>> by_round(rounds);
  for (const Pair cell : sample(std::move(cells), count, random)) {
    const Array<Id>& others = columns[column_of(cell.second)];
    Array<Pair> empty;
    for (Index tries = 50 * rounds; tries > 0 && std::ssize(empty) < rounds; --tries) {
      const Pair other = {cell.first, any_of(others, random)};
      if (!attributes.values->has(other)) empty.push_back(other);
    }
    if (empty.empty()) continue;
    cases.positives.push_back(cell);
    for (Index k = 0; k < rounds; ++k) by_round[k].push_back(empty[k % empty.size()]);
  }
  for (const auto& round : by_round)
    cases.negatives.insert(cases.negatives.end(), round.begin(), round.end());
  return cases;
}

Array<Id> labelled_nodes(const Labels& labels) { return labels.of_node.filled_rows(); }

Array<Id> labelled_nodes(const GraphData& graph) {
  Array<Id> nodes = all_ids(graph.size());
  std::erase_if(nodes, [&](Id node) { return !graph.has_label(node); });
  return nodes;
}

Array<Id> labelled_nodes(const GraphData& graph, SplitPart part) {
  Array<Id> nodes = labelled_nodes(graph);
  std::erase_if(nodes, [&](Id node) { return graph.split.empty() || graph.split[node] != part; });
  return nodes;
}

void hide_links(GraphData& graph, std::span<const Id> rows) {
  if (!rows.empty()) graph.hidden.resize(graph.links.size());
  for (Id row : rows) graph.hidden[row] = true;
}

void add_links(GraphData& graph, const Array<Pair>& links, Random& random) {
  const LinkTable old = graph.links.rows_at(graph.link_rows());
  LinkTable added;
  if (!old.weights.empty() || !old.relations.empty() || !old.times.empty()) {
    Array<Id> like(links.size());
    for (Id& row : like) row = static_cast<Id>(random.below(old.size()));
    added = old.rows_at(like);
  }
  added.ends = links;
  if (graph.heterogeneous()) fit_relations(graph, added, random);
  graph.links = joined(old, added);
  graph.hidden = {};
}

void remove_attribute_cells(GraphData& graph, Array<Pair> cells) {
  const Attributes& attributes = graph.attributes;
  for (Index k = std::ssize(cells) - 1; k >= 0; --k) {
    const auto [node, word] = cells[k];
    if (!attributes.is_text(word)) continue;
    const std::string stem(text_column_of(attributes.names[word]));
    for (const std::string& piece : pieces_of(attributes.names[word].substr(stem.size() + 1)))
      cells.push_back({node, attributes.names.find(stem + kWordMark + kPieceMark + piece)});
  }
  std::ranges::sort(cells);
  auto next = cells.begin();
  graph.attributes.values = graph.attributes.values->filtered([&](Pair cell, Index) {
    while (next != cells.end() && *next < cell) ++next;
    return next == cells.end() || *next != cell;
  });
}

HeldLabels remove_labels(GraphData& graph, Array<Id> nodes) {
  std::ranges::sort(nodes);
  Csr truth = graph.labels.of_node.rows_at(nodes);
  graph.labels.of_node = graph.labels.of_node.filtered(
      [&](Pair cell, Index) { return !std::ranges::binary_search(nodes, cell.first); });
  return {std::move(nodes), std::move(truth)};
}

GraphData without_labels(GraphData graph) {
  graph.labels = {.of_node = Csr::from_cells(graph.size(), 0, {})};
  graph.quantity.clear();
  graph.split.clear();
  return graph;
}

void remove_test_labels(GraphData& graph) {
  if (graph.split.empty()) return;
  const auto is_known = [&](Id node) {
    return graph.split[node] == SplitPart::train || graph.split[node] == SplitPart::val;
  };
  for (Id node = 0; node < std::ssize(graph.quantity); ++node) {
    if (!is_known(node)) graph.quantity[node] = NAN;
  }
  Labels kept;
  kept.of_node =
      graph.labels.of_node.filtered([&](Pair cell, Index) { return is_known(cell.first); });
  Array<Id> number(graph.labels.count(), kNone);
  for (Id label : kept.of_node.columns) number[label] = 0;
  for (Id label = 0; label < graph.labels.count(); ++label) {
    if (number[label] != kNone) number[label] = kept.names.add(graph.labels.names[label]);
  }
  for (Id& label : kept.of_node.columns) label = number[label];
  kept.of_node.cols = kept.count();
  for (Id node = 0; node < graph.size(); ++node)
    kept.multi = kept.multi || kept.of_node.count(node) > 1;
  graph.labels = std::move(kept);
}

GraphPtr without_val_quantities(const GraphPtr& graph) {
  if (!graph->has_quantity()) return graph;
  GraphData trained = *graph;
  for (Id node : labelled_nodes(*graph, SplitPart::val)) trained.quantity[node] = NAN;
  return view_of(std::move(trained));
}

GraphData subgraph(const GraphData& graph, const Array<Id>& nodes) {
  GraphData part{.schema = graph.schema, .horizon = graph.horizon};
  Array<Id> number(graph.size(), kNone);
  for (Id node : nodes) number[node] = part.nodes.add(graph.nodes[node]);
  if (!graph.node_type.empty()) part.node_type = picked(graph.node_type, nodes);
  if (graph.has_quantity()) part.quantity = picked(graph.quantity, nodes);
  if (!graph.split.empty()) part.split = picked(graph.split, nodes);

  Array<Id> rows;
  Array<Pair> ends;
  for (Id row : graph.link_rows()) {
    const Pair link = {number[graph.links.ends[row].first], number[graph.links.ends[row].second]};
    if (link.first == kNone || link.second == kNone) continue;
    rows.push_back(row);
    ends.push_back(graph.relation_of(row).directed ? link : ordered(link));
  }
  LinkTable inside = graph.links.rows_at(rows);
  inside.ends = std::move(ends);
  part.links = inside.sorted();
  part.attributes = graph.attributes.rows_at(nodes);
  part.labels = {graph.labels.names, graph.labels.of_node.rows_at(nodes), graph.labels.multi};
  part.reading = graph.reading;
  return part;
}

}  // namespace graphkeel
