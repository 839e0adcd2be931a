#include <algorithm>
#include <cstring>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "formats/arrow/arrow_cells.hpp"
#include "formats/arrow/arrow_table.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {
namespace {

/// Parquet stores a categorical of numbers as the numbers, and only pandas' own notes tell.
std::set<std::string> categorical_columns(const nlohmann::json& pandas) {
  std::set<std::string> names;
  if (!pandas.contains("columns")) return names;
  for (const nlohmann::json& column : pandas["columns"]) {
    if (column.contains("pandas_type") && column["pandas_type"] == "categorical" &&
        column.contains("field_name") && column["field_name"].is_string())
      names.insert(column["field_name"].get<std::string>());
  }
  return names;
}

/// A column of the file, which may give several of the table.
struct ArrowField {
  Index child = kNone;  // kNone for pandas' RangeIndex, which is not stored
  std::string name;
  ArrowCellReader cell_at = {};  // of an item, for vectors
  Index vector_width = 0;
  Index start = 0;  // of a range
  Index step = 1;
};

class ArrowFile {
 public:
  ArrowFile(ArrowFormat format, HeldBytes bytes, std::string name)
      : name_(std::move(name)), bytes_(std::move(bytes)) {
    const ArrowLibrary& library = arrow_library(name_);
    ArrowOwned<ArrowArrayStream> stream;
    try {
      library.read(format, bytes_.bytes, &stream);
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      refuse(error.what());
    }
    const auto check = [&](int status) {
      if (status != 0) refuse(stream.get_last_error(&stream));
    };
    check(stream.get_schema(&stream, &schema_));
    ExpansionLimit limit(name_, std::ssize(bytes_.bytes));
    for (double cells = 0;;) {
      check(stream.get_next(&stream, &batches_.emplace_back()));
      if (batches_.back().release == nullptr) break;
      if (batches_.back().length == 0) {
        batches_.pop_back();
        continue;
      }
      const ArrowArray& batch = batches_.back();
      limit.add(static_cast<Index>(std::min(arrow_bytes(schema_, batch), 1e18)));
      require_memory(16 * (cells += static_cast<double>(batch.length * (1 + batch.n_children))),
                     name_);
      rows_ += batches_.back().length;
      if (rows_ > kMaxRows)
        fail("{} has more rows than the limit of {}.", name_, with_commas(kMaxRows));
    }
    batches_.pop_back();
  }

  /// All but the ways to scan.
  RowSource choose_fields(const Line& mentioned) {
    RowSource table{.name = name_, .unit = "row", .expected_rows = rows_};
    for (Index child = 0; child < schema_.n_children; ++child) {
      const ArrowSchema& type = *schema_.children[child];
      ArrowField field{child, type.name == nullptr ? "" : type.name};
      if (!is_among(field.name, mentioned)) field.vector_width = vector_width(child);
      field.cell_at = arrow_cell_reader(field.vector_width > 0 ? *type.children[0] : type);
      if (field.cell_at) {
        fields_.push_back(std::move(field));
      } else {
        table.warn(
            fmt::format("left out column {}, whose type no cell can hold", excerpt(field.name)));
      }
    }
    const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth < 8; };
    const auto pandas =
        nlohmann::json::parse(arrow_metadata(schema_.metadata, "pandas"), is_shallow, false);
    put_index_first(pandas);
    const std::set<std::string> categorical = categorical_columns(pandas);
    for (const ArrowField& field : fields_) {
      if (std::ssize(table.header) + field.vector_width > kMaxColumns)
        fail("{} has more columns than the limit of {}.", name_, with_commas(kMaxColumns));
      for (Index k = 0; k < std::max<Index>(1, field.vector_width); ++k) {
        table.header.push_back(field.name + (field.vector_width > 0 ? std::to_string(k) : ""));
        table.declared.push_back(categorical.contains(field.name) ? Declared::category
                                                                  : declared_type(field));
        child_of_.push_back(field.child);
      }
    }
    table.width = std::ssize(table.header);
    if (table.width == 0) fail("{} has no column that can be read.", name_);
    return table;
  }

  void scan(const RowVisitor& visit) const {
    std::vector<Cell> cells(child_of_.size());
    Line buffers(fields_.size());
    Index line = 0;
    for (const ArrowArray& batch : batches_) {
      for (Index at = 0; at < batch.length; ++at, ++line) {
        Cell* cell = cells.data();
        for (std::size_t j = 0; j < fields_.size(); ++j) {
          const ArrowField& field = fields_[j];
          if (field.child == kNone) {
            *cell++ = {{},
                       static_cast<double>(field.start) +
                           static_cast<double>(line) * static_cast<double>(field.step)};
          } else if (field.vector_width == 0) {
            *cell++ = field.cell_at(*batch.children[field.child], at, buffers[j]);
          } else {
            fill_vector(field, *batch.children[field.child], at, cell);
            cell += field.vector_width;
          }
        }
        visit({cells, line + 1});
      }
    }
  }

  bool scan_integers(Index column, const IntegerVisitor& visit) const {
    const Index child = child_of_[column];
    if (child == kNone || schema_.children[child]->dictionary != nullptr) return false;
    const std::string_view format = schema_.children[child]->format;
    const auto is_plain = [&](const ArrowArray& batch) {
      return has_plain_values(*batch.children[child]);
    };
    if ((format != "l" && format != "i" && format != "I") ||
        !std::ranges::all_of(batches_, is_plain))
      return false;
    if (!visit) return true;
    const auto widened = [](auto narrow) { return Array<Index>(narrow.begin(), narrow.end()); };
    for (const ArrowArray& batch : batches_) {
      if (format == "l") visit(stored<Index>(batch, child));
      if (format == "i") visit(widened(stored<std::int32_t>(batch, child)));
      if (format == "I") visit(widened(stored<std::uint32_t>(batch, child)));
    }
    return true;
  }

  bool scan_texts(Index column, const TextVisitor& visit) const {
    const Index child = child_of_[column];
    const std::string_view format = child == kNone ? "" : schema_.children[child]->format;
    if (format != "u" && format != "U") return false;
    return format == "u" ? scan_texts<std::int32_t>(child, visit)
                         : scan_texts<std::int64_t>(child, visit);
  }

 private:
  static bool has_plain_values(const ArrowArray& array) {
    return array.null_count == 0 && reinterpret_cast<std::uintptr_t>(array.buffers[1]) % 8 == 0;
  }

  /// A value for each row of the batch, and `more`.
  template <class Value>
  static std::span<const Value> stored(const ArrowArray& batch, Index child, Index more = 0) {
    const ArrowArray& array = *batch.children[child];
    return std::span(static_cast<const Value*>(array.buffers[1]) + array.offset,
                     batch.length + more);
  }

  template <class Offset>
  bool scan_texts(Index child, const TextVisitor& visit) const {
    const auto is_full = [&](const ArrowArray& batch) {
      const auto offsets = stored<Offset>(batch, child, 1);
      return has_plain_values(*batch.children[child]) &&
             std::ranges::adjacent_find(offsets) == offsets.end();
    };
    if (!std::ranges::all_of(batches_, is_full)) return false;
    if (!visit) return true;
    constexpr Index kBlock = 1 << 16;
    Array<std::string_view> texts;
    for (const ArrowArray& batch : batches_) {
      const auto offsets = stored<Offset>(batch, child, 1);
      const auto* bytes = static_cast<const char*>(batch.children[child]->buffers[2]);
      for (Index first = 0; first < batch.length; first += kBlock) {
        texts.resize(std::min(kBlock, batch.length - first));
        for (Index k = 0; k < std::ssize(texts); ++k)
          texts[k] = {bytes + offsets[first + k], bytes + offsets[first + k + 1]};
        visit(texts);
      }
    }
    return true;
  }

  [[noreturn]] void refuse(const char* reason) const {
    const std::string_view words = reason == nullptr ? "" : reason;
    for (const char* sign : {"alloc", "emory", "apacity"}) {
      if (words.find(sign) != std::string_view::npos)
        fail("{} expands to more than the limit of this process's memory.", name_);
    }
    fail("{} is damaged or incomplete, or Arrow cannot read it: {}", name_,
         words.substr(0, words.find('\n')));
  }

  Declared declared_type(const ArrowField& field) const {
    if (field.child == kNone) return Declared::nothing;
    const ArrowSchema& type = *schema_.children[field.child];
    if (type.dictionary != nullptr) return Declared::category;
    return is_arrow_text(type) ? Declared::text : Declared::nothing;
  }

  /// 0 unless the column holds lists of floats, all of one length.
  Index vector_width(Index child) const {
    const ArrowSchema& type = *schema_.children[child];
    if (!is_arrow_list(type) || std::strchr("efg", type.children[0]->format[0]) == nullptr)
      return 0;
    Index width = kNone;
    for (const ArrowArray& batch : batches_) {
      for (Index at = 0; at < batch.length; ++at) {
        if (is_arrow_null(*batch.children[child], at)) continue;
        const auto [first, end] = arrow_list_span(type, *batch.children[child], at);
        if (width != kNone && width != end - first) return 0;
        width = end - first;
      }
    }
    return std::max<Index>(width, 0);
  }

  void fill_vector(const ArrowField& field, const ArrowArray& lists, Index at, Cell* cells) const {
    std::fill_n(cells, field.vector_width, Cell());
    if (is_arrow_null(lists, at)) return;
    const Index first = arrow_list_span(*schema_.children[field.child], lists, at).first;
    std::string unused;
    for (Index k = 0; k < field.vector_width; ++k)
      cells[k] = field.cell_at(*lists.children[0], first + k, unused);
  }

  /// As in the frame's CSV, where an index without a name has an empty one.
  void put_index_first(const nlohmann::json& pandas) {
    if (!pandas.contains("index_columns")) return;
    Index placed = 0;
    for (const nlohmann::json& index : pandas["index_columns"]) {
      const auto has = [&](const char* key, auto is) {
        return index.contains(key) && (index[key].*is)();
      };
      if (has("name", &nlohmann::json::is_string) &&
          has("start", &nlohmann::json::is_number_integer) &&
          has("step", &nlohmann::json::is_number_integer))
        fields_.insert(fields_.begin() + placed++,
                       {kNone, index["name"], {}, 0, index["start"], index["step"]});
      const auto stored =
          std::find_if(fields_.begin() + placed, fields_.end(),
                       [&](const ArrowField& field) { return index == field.name; });
      if (stored == fields_.end()) continue;
      if (stored->name.starts_with("__index_level_")) stored->name.clear();
      std::rotate(fields_.begin() + placed++, stored, stored + 1);
    }
  }

  std::string name_;
  HeldBytes bytes_;  // batches may point into them
  ArrowOwned<ArrowSchema> schema_;
  std::deque<ArrowOwned<ArrowArray>> batches_;
  Index rows_ = 0;
  std::vector<ArrowField> fields_;
  Array<Index> child_of_;  // each column of the table
};

}  // namespace

std::optional<ArrowFormat> arrow_format_of_bytes(std::string_view bytes) {
  if (bytes.starts_with("PAR1\x15") || (bytes.starts_with("PAR1") && bytes.ends_with("PAR1")))
    return ArrowFormat::parquet;
  if (bytes.starts_with({"ARROW1\0", 7})) return ArrowFormat::feather;
  if (bytes.starts_with("\xFF\xFF\xFF\xFF")) return ArrowFormat::stream;
  return {};
}

std::optional<ArrowFormat> arrow_format_of_extension(std::string_view extension) {
  if (extension == ".parquet" || extension == ".pq") return ArrowFormat::parquet;
  if (extension == ".feather" || extension == ".arrow") return ArrowFormat::feather;
  return {};
}

RowSource arrow_table(ArrowFormat format, HeldBytes bytes, const std::string& name,
                      const Line& mentioned) {
  const auto file = std::make_shared<ArrowFile>(format, std::move(bytes), name);
  RowSource table = file->choose_fields(mentioned);
  table.scan = [file](const RowVisitor& visit) { file->scan(visit); };
  table.scan_integers = [file](Index column, const IntegerVisitor& visit) {
    return file->scan_integers(column, visit);
  };
  table.scan_texts = [file](Index column, const TextVisitor& visit) {
    return file->scan_texts(column, visit);
  };
  take_sample(table);
  table.record(format == ArrowFormat::parquet ? "Parquet" : "Feather");
  return table;
}

}  // namespace graphkeel
