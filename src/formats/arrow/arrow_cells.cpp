#include "formats/arrow/arrow_cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <map>

#include "formats/table/dates.hpp"
#include "formats/table/list_cells.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

bool bit_at(const void* bits, Index at) {
  return (static_cast<const std::uint8_t*>(bits)[at / 8] >> (at % 8) & 1) != 0;
}

/// Buffers of a file need not be aligned.
template <class Value>
Value value_at(const ArrowArray& array, Index at, Index stride = sizeof(Value)) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(array.buffers[1]) + (array.offset + at) * stride,
              sizeof value);
  return value;
}

/// The number after the colon or comma at `from` in a format such as "d:10,2".
Index format_number(std::string_view format, std::size_t from) {
  Index number = 0;
  std::from_chars(format.data() + from + 1, format.data() + format.size(), number);
  return number;
}

template <class Integer>
Cell integer_cell(const ArrowArray& array, Index at, std::string& buffer) {
  const auto value = value_at<Integer>(array, at);
  if (std::abs(static_cast<double>(value)) < 0x1p53) return {{}, static_cast<double>(value)};
  return {buffer = std::to_string(value)};
}

template <class Real>
Cell real_cell(const ArrowArray& array, Index at, std::string& /*buffer*/) {
  return {{}, value_at<Real>(array, at)};
}

Cell half_cell(const ArrowArray& array, Index at, std::string& /*buffer*/) {
  return {{}, half_value(value_at<std::uint16_t>(array, at))};
}

template <class Offset>
Cell string_cell(const ArrowArray& array, Index at, std::string& /*buffer*/) {
  const char* bytes = static_cast<const char*>(array.buffers[2]);
  return {{bytes + value_at<Offset>(array, at), bytes + value_at<Offset>(array, at + 1)},
          kMissing,
          true};
}

/// Up to 12 bytes follow their length. A longer string has its buffer and offset there.
Cell view_cell(const ArrowArray& array, Index at, std::string& /*buffer*/) {
  const auto view = value_at<std::array<std::int32_t, 4>>(array, at);
  const char* first =
      view[0] <= 12 ? static_cast<const char*>(array.buffers[1]) + 16 * (array.offset + at) + 4
                    : static_cast<const char*>(array.buffers[2 + view[2]]) + view[3];
  return {{first, first + view[0]}, kMissing, true};
}

ArrowCellReader binary_reader(ArrowCellReader bytes_at) {
  return [bytes_at = std::move(bytes_at)](const ArrowArray& array, Index at, std::string& buffer) {
    const Cell cell = bytes_at(array, at, buffer);
    if (std::ranges::all_of(cell.text, [](char byte) { return byte >= ' ' && byte <= '~'; }))
      return cell;
    buffer.clear();
    for (const unsigned char byte : cell.text) buffer += fmt::format("{:02x}", byte);
    return Cell{buffer, kMissing, true};
  };
}

/// "d:PRECISION,SCALE[,BITS]". Whole ones are text, since databases export ids so.
ArrowCellReader decimal_reader(std::string_view format) {
  const Index scale = format_number(format, format.find(','));
  const Index bits =
      format.find(',') == format.rfind(',') ? 128 : format_number(format, format.rfind(','));
  if (bits > 128 || std::abs(scale) > 100) return {};
  return [=](const ArrowArray& array, Index at, std::string& buffer) {
    const __int128_t value = bits == 128  ? value_at<__int128_t>(array, at)
                             : bits == 64 ? value_at<std::int64_t>(array, at)
                                          : value_at<std::int32_t>(array, at);
    buffer = fmt::format("{}", value);
    const Index zeros = std::ssize(buffer) - 1 - static_cast<Index>(buffer.find_last_not_of('0'));
    if (value == 0) return Cell{buffer};
    if (zeros >= scale) {
      buffer.resize(buffer.size() - scale, '0');
      return Cell{buffer};
    }
    return Cell{{}, plain_number(fmt::format("{}e-{}", buffer, scale)).value_or(kMissing)};
  };
}

/// Dates, timestamps, times of day and durations. The last two are seconds.
ArrowCellReader temporal_reader(std::string_view format) {
  static const std::map<char, double> kPerSecond = {
      {'D', 1.0 / 86400}, {'s', 1}, {'m', 1e3}, {'u', 1e6}, {'n', 1e9}};
  if (format.size() < 3 || format[1] == 'i' || !kPerSecond.contains(format[2])) return {};
  const double per_second = kPerSecond.at(format[2]);
  const bool narrow = format == "tdD" || format == "tts" || format == "ttm";
  const bool calendar = format[1] == 'd' || format[1] == 's';
  return [=](const ArrowArray& array, Index at, std::string& buffer) {
    const auto count = static_cast<double>(narrow ? value_at<std::int32_t>(array, at)
                                                  : value_at<std::int64_t>(array, at));
    const double seconds = per_second < 1 ? 86400 * count : count / per_second;
    if (!calendar) return Cell{{}, seconds};
    return Cell{buffer = exact_date_text(seconds).value_or("a date beyond the year 9999")};
  };
}

Cell uuid_cell(const ArrowArray& array, Index at, std::string& buffer) {
  const auto bytes = value_at<std::array<std::uint8_t, 16>>(array, at);
  buffer = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (const std::size_t dash : {8, 13, 18, 23}) buffer.insert(dash, 1, '-');
  return {buffer, kMissing, true};
}

ArrowCellReader list_reader(const ArrowSchema& type) {
  ArrowCellReader item_at = arrow_cell_reader(*type.children[0]);
  if (!item_at) return {};
  return [&type, item_at = std::move(item_at)](const ArrowArray& array, Index at,
                                               std::string& buffer) {
    std::string own;
    buffer = "[";
    const auto [first, end] = arrow_list_span(type, array, at);
    for (Index k = first; k < end; ++k) {
      const Cell item = item_at(*array.children[0], k, own);
      if (item.empty()) continue;
      if (buffer.size() > 1) buffer += ", ";
      buffer += item.quoted ? quoted_item(item.text) : std::string(item.spelled(own));
    }
    return Cell{buffer += ']'};
  };
}

/// Of values that are not null.
ArrowCellReader value_reader(const ArrowSchema& type) {
  static const std::map<std::string_view, ArrowCellReader> kPlain = {
      {"c", integer_cell<std::int8_t>},
      {"C", integer_cell<std::uint8_t>},
      {"s", integer_cell<std::int16_t>},
      {"S", integer_cell<std::uint16_t>},
      {"i", integer_cell<std::int32_t>},
      {"I", integer_cell<std::uint32_t>},
      {"l", integer_cell<std::int64_t>},
      {"L", integer_cell<std::uint64_t>},
      {"e", half_cell},
      {"f", real_cell<float>},
      {"g", real_cell<double>},
      {"u", string_cell<std::int32_t>},
      {"U", string_cell<std::int64_t>},
      {"vu", view_cell},
      {"z", binary_reader(string_cell<std::int32_t>)},
      {"Z", binary_reader(string_cell<std::int64_t>)},
      {"vz", binary_reader(view_cell)},
      {"b", [](const ArrowArray& array, Index at, std::string&) {
         return Cell{bit_at(array.buffers[1], array.offset + at) ? "True" : "False"};
       }}};
  const std::string_view format = type.format;
  if (kPlain.contains(format)) return kPlain.at(format);
  if (format == "w:16" && arrow_metadata(type.metadata, "ARROW:extension:name") == "arrow.uuid")
    return uuid_cell;
  if (is_arrow_list(type)) return list_reader(type);
  if (format.starts_with("d:")) return decimal_reader(format);
  if (format.starts_with('t')) return temporal_reader(format);
  if (!format.starts_with("w:")) return {};
  return binary_reader([width = format_number(format, 1)](const ArrowArray& array, Index at,
                                                          std::string&) {
    const char* first = static_cast<const char*>(array.buffers[1]) + (array.offset + at) * width;
    return Cell{{first, first + width}, kMissing, true};
  });
}

}  // namespace

// A schema's metadata is a count of pairs, then each key and value after its length.
std::string_view arrow_metadata(const char* at, std::string_view wanted) {
  const auto number = [&] {
    std::int32_t value = 0;
    std::memcpy(&value, std::exchange(at, at + sizeof value), sizeof value);
    return value;
  };
  const auto text = [&] {
    const std::int32_t length = number();
    return std::string_view(std::exchange(at, at + length), length);
  };
  for (int pairs = at == nullptr ? 0 : number(); pairs > 0; --pairs) {
    const std::string_view key = text();
    if (const std::string_view value = text(); key == wanted) return value;
  }
  return {};
}

bool is_arrow_null(const ArrowArray& array, Index at) {
  return array.null_count != 0 && array.buffers[0] != nullptr &&
         !bit_at(array.buffers[0], array.offset + at);
}

bool is_arrow_list(const ArrowSchema& type) {
  const std::string_view format = type.format;
  return format == "+l" || format == "+L" || format.starts_with("+w:");
}

bool is_arrow_text(const ArrowSchema& type) {
  const std::string_view format = type.format;
  return format == "u" || format == "U" || format == "vu";
}

std::pair<Index, Index> arrow_list_span(const ArrowSchema& type, const ArrowArray& array,
                                        Index at) {
  if (type.format[1] == 'l')
    return {value_at<std::int32_t>(array, at), value_at<std::int32_t>(array, at + 1)};
  if (type.format[1] == 'L')
    return {value_at<std::int64_t>(array, at), value_at<std::int64_t>(array, at + 1)};
  const Index width = format_number(type.format, 2);
  return {(array.offset + at) * width, (array.offset + at + 1) * width};
}

ArrowCellReader arrow_cell_reader(const ArrowSchema& type) {
  if (std::string_view(type.format) == "n")
    return [](const ArrowArray&, Index, std::string&) { return Cell(); };
  ArrowCellReader own = value_reader(type);
  const ArrowCellReader coded =
      type.dictionary == nullptr ? nullptr : arrow_cell_reader(*type.dictionary);
  if (!own || (type.dictionary != nullptr && !coded)) return {};
  return [own = std::move(own), coded](const ArrowArray& array, Index at, std::string& buffer) {
    if (is_arrow_null(array, at)) return Cell();
    const Cell cell = own(array, at, buffer);
    return coded ? coded(*array.dictionary, static_cast<Index>(cell.number), buffer) : cell;
  };
}

double arrow_bytes(const ArrowSchema& type, const ArrowArray& array) {
  double bytes = 2.0 * static_cast<double>(array.length);
  if (type.dictionary != nullptr && array.dictionary->length > 0) {
    bytes += arrow_bytes(*type.dictionary, *array.dictionary) * static_cast<double>(array.length) /
             static_cast<double>(array.dictionary->length);
  }
  const char kind = type.format[0];
  if (array.length > 0 && (kind == 'u' || kind == 'z'))
    bytes += value_at<std::int32_t>(array, array.length);
  if (array.length > 0 && (kind == 'U' || kind == 'Z'))
    bytes += static_cast<double>(value_at<std::int64_t>(array, array.length));
  for (Index k = 0; k < array.n_children; ++k)
    bytes += arrow_bytes(*type.children[k], *array.children[k]);
  return bytes;
}

}  // namespace graphkeel
