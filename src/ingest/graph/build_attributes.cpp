#include <algorithm>

#include "core/permutation.hpp"
#include "ingest/graph/read_attributes.hpp"

namespace graphkeel {
namespace {

DenseBlock placed_block(const DenseRows& rows, std::span<const Id> node_place,
                        std::span<const Id> attribute_place) {
  const Array<Id> attributes = picked(attribute_place, rows.attributes);
  const Index width = std::ssize(attributes);
  if (width == 0) return {};
  Array<Id> order = all_ids(width);
  std::ranges::sort(order, {}, [&](Id k) { return attributes[k]; });
  Array<float> values(node_place.size() * order.size(), NAN);
  for (Index node = 0; node < std::ssize(rows.values) / width; ++node) {
    for (Index k = 0; k < width; ++k)
      values[node_place[node] * width + k] = rows.values[node * width + order[k]];
  }
  return {picked(attributes, order), std::move(values)};
}

}  // namespace

void refuse_two_values(std::string_view source, std::string_view node, std::string_view attribute,
                       float first, float second) {
  fail(
      "{} gives {} two values of {}: {} and {}. Keep one row. A file with a row for each entry "
      "needs the header node,attribute,value.",
      source, excerpt(node), excerpt(attribute), first, second);
}

void add_attribute_rows(AttributeRows& all, AttributeRows more) {
  all.source += (all.source.empty() ? "" : " with ") + more.source;
  Array<Id> number;
  for (Id j = 0; j < more.names.size(); ++j) {
    number.push_back(all.names.add(more.names.names()[j]));
    all.kinds.resize(all.names.size(), more.kinds[j]);
    if (all.kinds[number[j]] != more.kinds[j] ||
        std::ranges::count(all.dense.attributes, number[j]) > 0) {
      fail(
          "{} has the column {}, which an earlier table has in another form. Rename or ignore one.",
          more.source, excerpt(more.names.names()[j]));
    }
  }
  for (const auto [node, attribute] : more.cells) all.cells.push_back({node, number[attribute]});
  all.values.insert(all.values.end(), more.values.begin(), more.values.end());
  all.nodes.insert(all.nodes.end(), more.nodes.begin(), more.nodes.end());
  DenseRows block = {picked(number, more.dense.attributes), std::move(more.dense.values)};
  if (all.dense.attributes.empty()) std::swap(all.dense, block);
  const Index width = std::ssize(block.attributes);
  for (Index at = 0; at < std::ssize(block.values); ++at) {
    if (std::isnan(block.values[at])) continue;
    all.cells.push_back({static_cast<Id>(at / width), block.attributes[at % width]});
    all.values.push_back(block.values[at]);
  }
}

Attributes build_attributes(AttributeRows rows, std::span<const Id> place, const Names& nodes) {
  IdPool::Sorted sorted = rows.names.sorted();
  Attributes attributes{std::move(sorted.names), Array<AttributeKind>(rows.kinds.size())};
  for (Id id = 0; id < attributes.count(); ++id)
    attributes.kinds[sorted.place[id]] = rows.kinds[id];
  attributes.dense = placed_block(std::exchange(rows.dense, {}), place, sorted.place);
  for (Pair& cell : rows.cells) cell = {place[cell.first], sorted.place[cell.second]};
  const Csr all = Csr::from_cells(std::ssize(place), attributes.count(), rows.cells, rows.values);
  rows.cells = Array<Pair>();

  attributes.values = all.filtered([&](Pair cell, Index at) {
    const bool repeat = at > all.offsets[cell.first] && all.columns[at - 1] == cell.second;
    if (repeat && all.values[at - 1] != all.values[at]) {
      refuse_two_values(rows.source, nodes[cell.first], attributes.names[cell.second],
                        all.values[at - 1], all.values[at]);
    }
    return !repeat;
  });
  return attributes;
}

}  // namespace graphkeel
