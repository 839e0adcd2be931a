// How much time a fit spends for accuracy. Each stage's Config says what that changes, in its at().
#pragma once

#include "core/settings.hpp"

namespace graphkeel {

enum class Effort : std::uint8_t { quick, normal, best };

inline OptionSpec effort_option() {
  return {.name = "effort",
          .fallback = "normal",
          .help = "quick takes about a tenth of the time; best spends more for the last point",
          .choices = {"quick", "normal", "best"}};
}

inline Effort effort_of(const Settings& settings) {
  const std::string& name = settings.text("effort");
  return name == "quick" ? Effort::quick : (name == "best" ? Effort::best : Effort::normal);
}

template <class T>
T by_effort(Effort effort, T quick, T normal, T best) {
  return effort == Effort::quick ? quick : (effort == Effort::best ? best : normal);
}

}  // namespace graphkeel
