// The options of the methods as flags, and which of a command's flags its short help shows.
#pragma once

#include "command.hpp"

namespace graphkeel::cli {

/// Each once, as the first method declares it. The library refuses those that the chosen method
/// does not take.
const OptionSpecs& options_of_every_method();

/// What most users need of `all`, and the own options of each method that --method names.
std::vector<FlagGroup> usual_flags(const std::vector<FlagGroup>& all, const Options& typed);
/// The same with two fewer, since `evaluate` has more of its own to fit on a screen.
std::vector<FlagGroup> usual_evaluate_flags(const std::vector<FlagGroup>& all,
                                            const Options& typed);

}  // namespace graphkeel::cli
