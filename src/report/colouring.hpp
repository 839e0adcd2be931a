#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/map/repulsion.hpp"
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
  Array<Id> group_of;
  Id type = kNone;  // of the only nodes that it divides, if it is for one
};

/// Classes, each with a mark that it keeps in every colouring.
class Palette {
 public:
  /// `class_of` has an entry for each of `places`: an index into `names`, or kNone. The largest
  /// classes get the marks, and those that share a colour lie far apart. The places are in the
  /// unit square.
  Palette(std::vector<std::string> names, std::span<const Id> class_of, Array<Point> places);

  Colouring colouring(std::string title, std::span<const Id> class_of) const;

 private:
  std::vector<std::string> names_;
  Array<Point> places_;
  std::vector<std::optional<Mark>> marks_;
};

}  // namespace graphkeel
