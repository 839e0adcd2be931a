#pragma once

#include "labels/members/member.hpp"

namespace graphkeel {

/// How the trees that read every feature grow for the first output, but for the loss and the base.
TreeSpec all_trees_spec(const MemberInputs& inputs);

}  // namespace graphkeel
