// Trial values for the recipe, from the environment.
#pragma once

#include <cstdlib>
#include <string>

namespace graphkeel {
inline float tune(const char* name, double fallback) {
  const char* text = std::getenv((std::string("GK_") + name).c_str());
  return static_cast<float>(text != nullptr ? std::atof(text) : fallback);
}
}  // namespace graphkeel
