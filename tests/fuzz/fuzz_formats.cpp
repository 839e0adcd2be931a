// All but delimited text. The first byte picks the role and the options. An input of the form
// @@NAME@@BYTES@@NAME@@BYTES... is packed as a zip file first, so that changes get past its CRC.
#include <minizip/zip.h>

#include "harness.hpp"

namespace {

void pack(std::string_view rest, const std::filesystem::path& path) {
  zipFile zip = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  while (!rest.empty()) {
    const std::string name(graphkeel::take_part(rest));
    const std::string_view bytes = graphkeel::take_part(rest);
    zipOpenNewFileInZip(zip, name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0);
    zipWriteInFileInZip(zip, bytes.data(), bytes.size());
    zipCloseFileInZip(zip);
  }
  zipClose(zip, nullptr);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  // With this name, whatever does not start as another format goes to the XML readers.
  const std::filesystem::path path = graphkeel::scratch_file("input.graphml", bytes);
  if (bytes.starts_with("@@")) pack(bytes, path);
  graphkeel::read_in_role(path, data[0]);
  return 0;
}
