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

}  // namespace

Colouring colour_by(std::string title, std::span<const Id> class_of,
                    std::span<const std::string> names, std::span<const Point> places) {
  std::vector<std::vector<Id>> members(names.size());
  std::vector<Id> unlabelled;
  for (Id node = 0; node < std::ssize(class_of); ++node) {
    (class_of[node] == kNone ? unlabelled : members[class_of[node]]).push_back(node);
  }
  std::vector<Id> classes = all_ids(std::ssize(names));
  std::erase_if(classes, [&](Id one) { return members[one].empty(); });
  std::ranges::stable_sort(classes, std::greater(), [&](Id one) { return members[one].size(); });

  Colouring colouring = {std::move(title), {}, std::vector<Id>(class_of.size())};
  const auto add_group = [&](std::string name, Mark mark, std::span<const Id> nodes, bool rest) {
    if (nodes.empty()) return;
    for (Id node : nodes) colouring.group_of[node] = static_cast<Id>(colouring.groups.size());
    colouring.groups.push_back(
        {std::move(name), mark, std::ssize(nodes), rest, densest_member(nodes, places)});
  };
  std::vector<Id> in_small_classes;
  for (Index rank = 0; rank < std::ssize(classes); ++rank) {
    const std::vector<Id>& nodes = members[classes[rank]];
    if (rank < kMarkCount) {
      add_group(names[classes[rank]], nth_mark(rank), nodes, false);
    } else {
      in_small_classes.insert(in_small_classes.end(), nodes.begin(), nodes.end());
    }
  }
  add_group(counted(std::ssize(classes) - kMarkCount, "rarer label"), kOtherGroupsMark,
            in_small_classes, true);
  add_group("no label", kUngroupedMark, unlabelled, true);
  return colouring;
}

}  // namespace graphkeel
