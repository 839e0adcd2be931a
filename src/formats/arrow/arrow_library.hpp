// Arrow is tens of megabytes, so it is loaded only for a Parquet or Feather file: from the plug-in
// in plugins/arrow/ or, in the Python package, as pyarrow. Tables cross by Arrow's C interface.
#pragma once

#include <string>
#include <string_view>

#include "formats/arrow/arrow_abi.hpp"

namespace graphkeel {

enum class ArrowFormat { parquet, feather, stream };

/// Both throw std::runtime_error with Arrow's words.
class ArrowLibrary {
 public:
  virtual ~ArrowLibrary() = default;

  /// Opens validated batches, which may point into `bytes`.
  virtual void read(ArrowFormat format, std::string_view bytes, ArrowArrayStream* out) const = 0;
  /// The bytes of a file. It releases both arguments.
  virtual std::string write(ArrowFormat format, ArrowSchema* schema, ArrowArray* batch) const = 0;
};

/// Throws Error, with the way to get it, if there is none. `file` is for that message.
const ArrowLibrary& arrow_library(const std::string& file);

/// Replaces the plug-in. `library` lives as long as the process.
void use_arrow_library(const ArrowLibrary* library);

/// One of the three structs, which is released at the end unless a consumer took it.
template <class Struct>
struct ArrowOwned : Struct {
  ArrowOwned() : Struct() {}
  ArrowOwned(const ArrowOwned&) = delete;
  ArrowOwned& operator=(const ArrowOwned&) = delete;
  ~ArrowOwned() {
    if (this->release != nullptr) this->release(this);
  }
};

}  // namespace graphkeel
