#include "graphkeel/report.hpp"

#include "core/errors.hpp"

namespace graphkeel {

const OptionSpecs& report_options() {
  static const OptionSpecs specs = {
      {"sample", std::int64_t{20000}, "Draw at most this many nodes on the map.", 1},
      {"seed", std::int64_t{0}, "The seed of the sample and the clusters.", 0},
      {"threads", std::int64_t{0}, "The number of threads; 0 uses all.", 0, 4096},
  };
  return specs;
}

std::string report_html(const Model&, const Options&, const Monitor&) { fail<Error>("Not yet."); }
std::string map_svg(const Model&, const Options&, const Monitor&) { fail<Error>("Not yet."); }
Table map_coordinates(const Model&, const Options&, const Monitor&) { fail<Error>("Not yet."); }
std::string report_html(const Evaluation&) { fail<Error>("Not yet."); }

}  // namespace graphkeel
