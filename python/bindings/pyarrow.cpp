#include "pyarrow.hpp"

#include <nanobind/nanobind.h>

#include <array>

#include "core/errors.hpp"
#include "formats/arrow/arrow_library.hpp"

namespace graphkeel::python {
namespace {

class PyArrow final : public ArrowLibrary {
 public:
  void read(ArrowFormat format, std::string_view bytes, ArrowArrayStream* out) const override {
    call("export_batches", format, address(bytes.data()), bytes.size(), address(out));
  }

  std::string write(ArrowFormat format, ArrowSchema* schema, ArrowArray* batch) const override {
    return call("imported_bytes", format, address(schema), address(batch));
  }

 private:
  static std::uintptr_t address(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  }

  /// Returns the bytes that the function does, if any.
  template <class... Arguments>
  static std::string call(const char* function, ArrowFormat format, Arguments... arguments) {
    constexpr std::array kFormats = {"parquet", "feather", "stream"};
    const nanobind::gil_scoped_acquire held;
    try {
      const nanobind::object result =
          nanobind::module_::import_("graphkeel._arrow")
              .attr(function)(kFormats.at(static_cast<int>(format)), arguments...);
      if (result.is_none()) return "";
      const auto bytes = nanobind::cast<nanobind::bytes>(result);
      return {bytes.c_str(), bytes.size()};
    } catch (const nanobind::python_error& error) {
      const std::string reason = nanobind::str(error.value()).c_str();
      if (error.matches(PyExc_KeyboardInterrupt)) fail<Cancelled>("Stopped on request.");
      if (error.matches(PyExc_ImportError)) fail<Error>("{}", reason);
      throw std::runtime_error(reason);
    }
  }
};

}  // namespace

void use_pyarrow() {
  static const PyArrow library;
  use_arrow_library(&library);
}

}  // namespace graphkeel::python
