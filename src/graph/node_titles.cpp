#include "graph/node_titles.hpp"

namespace graphkeel {

NodeTitles NodeTitles::rows_at(std::span<const Id> nodes) const {
  NodeTitles some;
  Array<Id> places;
  for (Id node : nodes)
    places.push_back(node == kNone || of(node).empty() ? kNone : some.texts.add(of(node)));
  if (some.texts.size() > 0) some.of_node = std::move(places);
  return some;
}

NodeTitles NodeTitles::followed_by(Id first, const NodeTitles& later, bool whole) const {
  if (later.empty()) return *this;
  NodeTitles both{whole ? texts : texts.followed_by(later.texts)};
  Array<Id> places = of_node.copy();
  places.resize(first, kNone);
  for (Id place : later.of_node) {
    places.push_back(place == kNone ? kNone
                     : whole        ? both.texts.add(later.texts[place])
                                    : texts.size() + place);
  }
  both.of_node = std::move(places);
  return both;
}

}  // namespace graphkeel
