#include <array>
#include <deque>

#include "formats/arrow/arrow_table.hpp"

namespace graphkeel {
namespace {

/// A table as one record batch. It owns what the structs point to, so releasing them frees nothing.
class ExportedTable {
 public:
  explicit ExportedTable(const Table& table) : names_(table_header(table)), rows_(table.rows()) {
    for (const Column& column : table.columns)
      std::visit([&](const auto& values) { add(values); }, column.values);
    const Index count = std::ssize(types_);
    schema = {.format = "+s", .name = "", .n_children = count, .children = types_.data()};
    batch = {.length = rows_,
             .n_buffers = 1,
             .n_children = count,
             .buffers = no_nulls_.data(),
             .children = arrays_.data()};
    mark_held(schema, batch);
  }

  ArrowSchema schema = {};
  ArrowArray batch = {};

 private:
  struct Child {
    std::array<const void*, 3> buffers = {};
    std::vector<float> floats;
    std::vector<std::int64_t> wide_offsets;
    std::vector<std::int32_t> offsets;
    std::string bytes;
    ArrowSchema type = {};
    ArrowArray array = {};
  };

  /// Arrow takes a struct without `release` for one that was released.
  static void mark_held(ArrowSchema& type, ArrowArray& array) {
    type.release = [](ArrowSchema* own) { own->release = nullptr; };
    array.release = [](ArrowArray* own) { own->release = nullptr; };
  }

  void publish(Child& child, const char* format, const void* values, const void* bytes = nullptr) {
    constexpr std::int64_t kNullable = 2;
    child.buffers = {nullptr, values, bytes};
    child.type = {.format = format, .name = names_[types_.size()].c_str(), .flags = kNullable};
    child.array = {
        .length = rows_, .n_buffers = bytes == nullptr ? 2 : 3, .buffers = child.buffers.data()};
    mark_held(child.type, child.array);
    types_.push_back(&child.type);
    arrays_.push_back(&child.array);
  }

  void add(const std::vector<std::int64_t>& values) {
    publish(children_.emplace_back(), "l", values.data());
  }
  void add(const std::vector<double>& values) {
    publish(children_.emplace_back(), "g", values.data());
  }

  void add(const Line& texts) {
    Child& child = children_.emplace_back();
    child.wide_offsets = {0};
    for (const std::string& text : texts)
      child.wide_offsets.push_back(std::ssize(child.bytes += text));
    if (child.bytes.size() > INT32_MAX)
      return publish(child, "U", child.wide_offsets.data(), child.bytes.data());
    child.offsets.assign(child.wide_offsets.begin(), child.wide_offsets.end());
    publish(child, "u", child.offsets.data(), child.bytes.data());
  }

  void add(const Vectors& vectors) {
    for (Index k = 0; k < vectors.width; ++k) {
      Child& child = children_.emplace_back();
      child.floats.resize(rows_);
      for (Index row = 0; row < rows_; ++row)
        child.floats[row] = vectors.data.get()[row * vectors.width + k];
      publish(child, "f", child.floats.data());
    }
  }

  Line names_;
  Index rows_;
  std::deque<Child> children_;
  std::vector<ArrowSchema*> types_;
  std::vector<ArrowArray*> arrays_;
  std::array<const void*, 1> no_nulls_ = {};
};

}  // namespace

std::string arrow_file_of(const Table& table, ArrowFormat format, const std::string& name) {
  const ArrowLibrary& library = arrow_library(name);
  ExportedTable exported(table);
  try {
    return library.write(format, &exported.schema, &exported.batch);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail<Error>("Cannot write {}: {}", name, error.what());
  }
}

}  // namespace graphkeel
