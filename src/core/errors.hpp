#pragma once

#include <fmt/format.h>

#include <utility>

#include "graphkeel/error.hpp"

namespace graphkeel {

template <class Kind = InputError, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Kind(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace graphkeel
