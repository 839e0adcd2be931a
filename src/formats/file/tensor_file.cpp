// The layout: the header's length in 8 bytes, the header in JSON, then the tensors without gaps.
// The checksum is the XXH3 of the whole file with its own 16 digits as zeros.
#include "formats/file/tensor_file.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <future>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/half.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/output_file.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::size_t kMaxHeaderBytes = 100'000'000;  // as the safetensors library has it
constexpr std::string_view kChecksumKey = R"("checksum":")";
constexpr std::string_view kBlankChecksum = "0000000000000000";
constexpr std::array<std::string_view, 5> kTypeNames = {"U8", "I32", "I64", "F32", "F64"};
constexpr std::string_view kHalfName = "F16";

class Hash {
 public:
  Hash() { XXH3_64bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  std::string digits() const { return fmt::format("{:016x}", XXH3_64bits_digest(&state_)); }

 private:
  XXH3_state_t state_ = {};
};

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data.get()), static_cast<std::size_t>(tensor.bytes())};
}

std::string_view type_name(const Tensor& tensor) {
  return tensor.saved_in_half ? kHalfName : kTypeNames[static_cast<int>(tensor.type)];
}

Index saved_element_bytes(const Tensor& tensor) {
  return tensor.saved_in_half ? 2 : element_bytes(tensor.type);
}

/// Calls visit(its bytes in a file).
template <class Visit>
void with_saved_bytes(const Tensor& tensor, const Visit& visit) {
  if (!tensor.saved_in_half) return visit(bytes_of(tensor));
  const Array<std::uint16_t> bits = half_bits(tensor);
  visit(std::string_view(reinterpret_cast<const char*>(bits.data()), 2 * bits.size()));
}

[[noreturn]] void refuse_damaged(const std::string& name, std::string_view sign) {
  fail("{} is damaged: {}. Restore it from a copy, or fit again.", name, sign);
}

[[noreturn]] void refuse_short(const std::string& name) {
  fail("{} is cut short. Copy it again, or fit again.", name);
}

Tensor tensor_in(const nlohmann::json& entry, const HeldBytes& file, std::string_view data,
                 const std::string& name) {
  const auto type_text = entry.at("dtype").get<std::string>();
  const bool half = type_text == kHalfName;
  const auto* type = std::ranges::find(kTypeNames, half ? "F32" : type_text);
  if (type == kTypeNames.end()) refuse_damaged(name, "a tensor has an unknown type");
  const auto count = [&](const nlohmann::json& value) {
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > std::uint64_t{1} << 48) {
      refuse_damaged(name, "a size is out of range");
    }
    return value.get<Index>();
  };
  Tensor tensor{.type = static_cast<ElementType>(type - kTypeNames.begin()), .saved_in_half = half};
  double room = 1;  // bounds every product of extents, even where one is 0
  for (const auto& extent : entry.at("shape")) {
    tensor.shape.push_back(count(extent));
    room *= std::max(1.0, static_cast<double>(tensor.shape.back()));
  }
  const Index begin = count(entry.at("data_offsets").at(0));
  const Index end = count(entry.at("data_offsets").at(1));
  if (room > 0x1p48 || end - begin != tensor.size() * saved_element_bytes(tensor) ||
      (data.data() - file.bytes.data() + begin) % saved_element_bytes(tensor) != 0) {
    refuse_damaged(name, "a tensor does not fit its place");
  }
  if (end > std::ssize(data)) refuse_short(name);
  if (half) {
    const auto* bits = reinterpret_cast<const std::uint16_t*>(data.data() + begin);
    return from_half_bits({bits, bits + tensor.size()}, tensor.shape);
  }
  tensor.data = {file.owner, data.data() + begin};
  return tensor;
}

int checked_version(const std::map<std::string, std::string>& metadata, const std::string& name) {
  const auto found = metadata.find("format_version");
  if (found == metadata.end() || !is_digits(found->second)) {
    fail("{} is damaged, or not a graphkeel model: it has no format version.", name);
  }
  if (const double version = plain_number(found->second).value_or(kMissing);
      version <= kFormatVersion)
    return static_cast<int>(version);
  fail("{} has the newer format version {}; this graphkeel reads up to {}. Upgrade graphkeel.",
       name, found->second, kFormatVersion);
}

void check_sum(std::string_view bytes, std::string_view header, const std::string& name) {
  const std::size_t key = header.find(kChecksumKey);
  if (key == std::string_view::npos) refuse_damaged(name, "it has no checksum");
  const std::size_t at = kLengthBytes + key + kChecksumKey.size();
  Hash hash;
  hash.add(bytes.substr(0, at));
  hash.add(kBlankChecksum);
  hash.add(bytes.substr(std::min(at + kBlankChecksum.size(), bytes.size())));
  if (hash.digits() != bytes.substr(at, kBlankChecksum.size())) {
    refuse_damaged(name, "its checksum does not match");
  }
}

}  // namespace

void write_tensor_file(const TensorFile& file, const std::filesystem::path& path) {
  // Wider elements first, so that every tensor is aligned.
  std::vector<std::pair<std::string, Tensor>> order(file.tensors.all().begin(),
                                                    file.tensors.all().end());
  std::ranges::stable_sort(order, std::greater(),
                           [](const auto& entry) { return saved_element_bytes(entry.second); });
  nlohmann::json json = {{"__metadata__", file.metadata}};
  json["__metadata__"]["format_version"] = std::to_string(kFormatVersion);
  json["__metadata__"]["checksum"] = kBlankChecksum;
  Index offset = 0;
  for (const auto& [name, tensor] : order) {
    const Index bytes = tensor.size() * saved_element_bytes(tensor);
    json[name] = {{"dtype", type_name(tensor)},
                  {"shape", tensor.shape},
                  {"data_offsets", {offset, offset + bytes}}};
    offset += bytes;
  }
  std::string head(kLengthBytes, '\0');
  head += json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  head.resize((head.size() + 63) / 64 * 64, ' ');
  const std::uint64_t length = head.size() - kLengthBytes;
  if (length > kMaxHeaderBytes) fail<Error>("The header of {} would exceed 100 MB.", path.string());
  std::memcpy(head.data(), &length, kLengthBytes);

  Hash hash;
  hash.add(head);
  for (const auto& [name, tensor] : order)
    with_saved_bytes(tensor, [&](std::string_view bytes) { hash.add(bytes); });
  head.replace(head.find(kChecksumKey) + kChecksumKey.size(), kBlankChecksum.size(), hash.digits());

  OutputFile output(path);
  output.write(head);
  for (const auto& [name, tensor] : order)
    with_saved_bytes(tensor, [&](std::string_view bytes) { output.write(bytes); });
  output.commit();
}

TensorFile read_tensor_file(const std::filesystem::path& path,
                            const std::function<void(const TensorFile&)>& meanwhile) {
  const std::string name = path.string();
  // Not a mapping, which `cp` over the file would turn into a crash.
  const HeldBytes file = copy_of_file(path);
  if (file.bytes.size() <= kLengthBytes) refuse_short(name);
  std::uint64_t length = 0;
  std::memcpy(&length, file.bytes.data(), kLengthBytes);
  if (length > kMaxHeaderBytes || file.bytes[kLengthBytes] != '{') {
    fail("{} is damaged, or not a graphkeel model: it does not start as safetensors do.", name);
  }
  if (length > file.bytes.size() - kLengthBytes) refuse_short(name);
  const std::string_view header = file.bytes.substr(kLengthBytes, length);

  TensorFile result;
  try {
    const nlohmann::json json = nlohmann::json::parse(header);
    if (json.contains("__metadata__")) json.at("__metadata__").get_to(result.metadata);
    result.version = checked_version(result.metadata, name);
    for (const auto& [key, entry] : json.items()) {
      if (key == "__metadata__") continue;
      result.tensors.set(key,
                         tensor_in(entry, file, file.bytes.substr(kLengthBytes + length), name));
    }
  } catch (const nlohmann::json::exception&) {
    refuse_damaged(name, "its header cannot be read");
  }
  result.metadata.erase("checksum");
  result.metadata.erase("format_version");
  std::future<void> checked = std::async([&] { check_sum(file.bytes, header, name); });
  try {
    if (meanwhile) meanwhile(result);
  } catch (...) {
    checked.get();  // damage is the better explanation
    throw;
  }
  checked.get();
  return result;
}

std::string fingerprint(const Tensors& tensors) {
  Hash hash;
  for (const auto& [name, tensor] : tensors.all()) {
    hash.add(fmt::format("{}:{}:{}", name.size(), name, type_name(tensor)));
    for (Index extent : tensor.shape) hash.add(fmt::format(",{}", extent));
    hash.add(";");
    hash.add(bytes_of(tensor));
  }
  return hash.digits();
}

}  // namespace graphkeel
