#pragma once

#include "embed/registry.hpp"

namespace graphkeel {

Method attri2vec_method();
Method node2vec_method();

}  // namespace graphkeel
