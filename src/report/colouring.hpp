#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/repulsion.hpp"
#include "report/marks.hpp"

namespace graphkeel {

struct Group {
  std::string name;
  Mark mark;
  Index size = 0;
  bool rest = false;  // it gathers the nodes that are left over, and is drawn behind the others
  Id centre = kNone;  // a member where the group is densest: the place for its name
};

/// A division of the map's nodes into groups, the largest first and the left-over ones last.
struct Colouring {
  std::string title;
  std::vector<Group> groups;
  std::vector<Id> group_of;
};

/// `class_of` has an entry for each of `places`: an index into `names`, or kNone. The places lie
/// in the unit square.
Colouring colour_by(std::string title, std::span<const Id> class_of,
                    std::span<const std::string> names, std::span<const Point> places);

}  // namespace graphkeel
