// Delimited text, with its matrices and lists; LINQS and Matrix Market. The first byte picks the
// role and the options.
#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  const char* name = (data[0] & 64) == 0 ? "input.csv" : "input.content";
  graphkeel::read_in_role(graphkeel::scratch_file(name, text), data[0]);
  return 0;
}
