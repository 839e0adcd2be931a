#include "report/colouring.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "graph/names.hpp"

namespace graphkeel {
namespace {

/// The member with the most others near it, among at most a few hundred that are tried.
Id densest_member(std::span<const Id> members, std::span<const Point> places) {
  constexpr float kReach = 0.07F;
  const Index stride = chunk_count(std::ssize(members), 200);
  Id densest = members[0];
  float most = 0;
  for (Index at = 0; at < std::ssize(members); at += stride) {
    const Point here = places[members[at]];
    float density = 0;
    for (Id other : members) {
      const Point gap = {places[other].x - here.x, places[other].y - here.y};
      density += std::max(0.0F, kReach * kReach - gap.x * gap.x - gap.y * gap.y);
    }
    if (density > most) {
      most = density;
      densest = members[at];
    }
  }
  return densest;
}

struct ClassMembers {
  std::vector<Array<Id>> of_class;
  Array<Id> of_none;
  Array<Id> largest_first;
};

ClassMembers members_of(std::span<const Id> class_of, Index classes) {
  ClassMembers members = {std::vector<Array<Id>>(classes), {}, all_ids(classes)};
  for (Id node = 0; node < std::ssize(class_of); ++node) {
    (class_of[node] == kNone ? members.of_none : members.of_class[class_of[node]]).push_back(node);
  }
  std::ranges::stable_sort(members.largest_first, std::greater(),
                           [&](Id one) { return members.of_class[one].size(); });
  return members;
}

}  // namespace

Palette::Palette(std::vector<std::string> names, std::span<const Id> class_of, Array<Point> places)
    : names_(std::move(names)), places_(std::move(places)), marks_(names_.size()) {
  const ClassMembers members = members_of(class_of, std::ssize(names_));
  std::array<Array<Point>, kMarkColours.size()> centres_of_colour;
  for (Index rank = 0; rank < std::min(std::ssize(names_), kMarkCount); ++rank) {
    const Id one = members.largest_first[rank];
    const Array<Id>& nodes = members.of_class[one];
    const Point centre = nodes.empty() ? Point() : places_[densest_member(nodes, places_)];
    // Each shape is used in every colour before the next shape is.
    const std::size_t shape = rank / kMarkColours.size();
    const auto clearance = [&](const Array<Point>& centres) {
      float least = centres.size() == shape ? 2 : -1;
      for (Point other : centres)
        least = std::min(least, std::hypot(other.x - centre.x, other.y - centre.y));
      return least;
    };
    const Index colour =
        std::ranges::max_element(centres_of_colour, {}, clearance) - centres_of_colour.begin();
    centres_of_colour[colour].push_back(centre);
    marks_[one] = {kMarkColours[colour], kMarkShapes[shape]};
  }
}

Colouring Palette::colouring(std::string title, std::span<const Id> class_of) const {
  const ClassMembers members = members_of(class_of, std::ssize(names_));
  Colouring colouring = {std::move(title), {}, Array<Id>(class_of.size())};
  const auto add_group = [&](std::string name, Mark mark, std::span<const Id> nodes, bool rest) {
    if (nodes.empty()) return;
    for (Id node : nodes) colouring.group_of[node] = static_cast<Id>(colouring.groups.size());
    colouring.groups.push_back(
        {std::move(name), mark, std::ssize(nodes), rest, densest_member(nodes, places_)});
  };
  Array<Id> unmarked;
  Index unmarked_classes = 0;
  for (Id one : members.largest_first) {
    const Array<Id>& nodes = members.of_class[one];
    if (const std::optional<Mark>& mark = marks_[one]) {
      add_group(names_[one], *mark, nodes, false);
    } else if (!nodes.empty()) {
      unmarked.insert(unmarked.end(), nodes.begin(), nodes.end());
      ++unmarked_classes;
    }
  }
  add_group(counted(unmarked_classes, "other label"), kOtherGroupsMark, unmarked, true);
  add_group("no label", kUngroupedMark, members.of_none, true);
  return colouring;
}

}  // namespace graphkeel
