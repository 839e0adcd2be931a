#pragma once

#include "methods/method.hpp"

namespace graphkeel {

Method attri2vec_method();
Method node2vec_method();

}  // namespace graphkeel
