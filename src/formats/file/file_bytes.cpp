#include "formats/file/file_bytes.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/huge_pages.hpp"
#include "core/machine.hpp"
#include "core/matrix.hpp"
#include "core/storage.hpp"
#include "core/tokenizer.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {
namespace {

constexpr unsigned kReadBlock = 1 << 20;

bool is_ascii(std::string_view bytes) {
  std::uint64_t all = 0;
  for (; bytes.size() >= sizeof all; bytes.remove_prefix(sizeof all)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    all |= word;
  }
  for (char byte : bytes) all |= static_cast<unsigned char>(byte);
  return (all & 0x8080808080808080) == 0;
}

Index line_after(std::string_view text) {
  return 1 + std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
}

struct OpenFile {
  explicit OpenFile(const std::filesystem::path& path)
      : stream(std::fopen(path.c_str(), "rbe"), std::fclose) {
    struct stat status = {};
    if (!stream || fstat(descriptor(), &status) != 0) fail_on_file("read", path);
    size = S_ISREG(status.st_mode) ? status.st_size : 0;
  }
  int descriptor() const { return fileno(stream.get()); }

  std::unique_ptr<FILE, int (*)(FILE*)> stream;
  Index size = 0;  // unless it is a regular file
};

}  // namespace

void require_memory(double bytes, std::string_view what) {
  const auto memory = static_cast<double>(usable_memory());
  if (bytes > memory) {
    fail("Reading {} needs about {:.1f} GB of memory, and this process may use {:.1f} GB.", what,
         bytes / 1e9, memory / 1e9);
  }
}

void require_room(double bytes, std::string_view what) {
  try {
    if (Storage::current().cap() == 0) require_memory(bytes, what);
  } catch (const InputError& error) {
    fail("{} With --memory, scratch files hold the rest.", error.what());
  }
}

void ExpansionLimit::add(Index bytes) {
  constexpr double kCopies = 2;
  if ((held_ += bytes) > max_unpacked(file_bytes_)) {
    fail(
        "{} expands to over 200 times its size, which is the limit. If that is right, save it as "
        "CSV.",
        name_);
  }
  if (held_ < next_check_) return;
  require_memory(kCopies * static_cast<double>(held_), name_);
  next_check_ = held_ + (1 << 20);
}

void fail_on_file(std::string_view verb, const std::filesystem::path& path) {
  const std::error_code code(errno, std::generic_category());
  throw FileError(fmt::format("Cannot {} {}: {}.", verb, path.string(), code.message()), code);
}

std::string display_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

bool file_exists(const std::filesystem::path& path) {
  std::error_code unknown;
  return std::filesystem::exists(path, unknown);
}

std::string format_extension(const std::filesystem::path& path) {
  const std::filesystem::path name = lower_case(path.filename().string());
  return (is_compression_extension(name.extension().string()) ? name.stem() : name)
      .extension()
      .string();
}

Bytes read_bytes(const std::filesystem::path& path) {
  const std::string name = display_name(path);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail_on_file("read", name);

  Bytes bytes;
  std::error_code unknown_size;
  if (const auto size = std::filesystem::file_size(path, unknown_size); !unknown_size) {
    require_room(2.0 * static_cast<double>(size), name);
    bytes.reserve(size);
  }
  const auto block = std::make_unique_for_overwrite<char[]>(kReadBlock);
  for (std::size_t count = kReadBlock; count == kReadBlock;) {
    count = std::fread(block.get(), 1, kReadBlock, file.get());
    if (std::ferror(file.get()) != 0) fail_on_file("read", name);
    bytes.append(block.get(), count);
    require_room(2.0 * static_cast<double>(bytes.size()), name);
  }
  return decompressed(std::move(bytes), name);
}

HeldBytes map_file(const std::filesystem::path& path) {
  const OpenFile file(path);
  if (file.size == 0) return {};
  const auto size = static_cast<std::size_t>(file.size);
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (data == MAP_FAILED) fail_on_file("read", path);
  return {{data, [size](void* mapped) { munmap(mapped, size); }},
          {static_cast<const char*>(data), size}};
}

HeldBytes copy_of_file(const std::filesystem::path& path) {
  constexpr Index kPiece = 4 * kHugePage;
  const OpenFile file(path);
  const std::shared_ptr<void> copy = allocate_host(file.size);
  char* bytes = static_cast<char*>(copy.get());
  // What a file lacks by now stays zero, and fails its checksum.
  Context().for_chunks(file.size, kPiece, [&](Index begin, Index end) {
    for (ssize_t count = 1; begin < end && count != 0; begin += std::max<Index>(count, 0)) {
      count = pread(file.descriptor(), bytes + begin, end - begin, begin);
      if (count < 0 && errno != EINTR) fail_on_file("read", path);
    }
  });
  return {copy, {bytes, static_cast<std::size_t>(file.size)}};
}

FileAndPart file_and_part(const std::filesystem::path& path) {
  std::error_code unknown;
  for (std::filesystem::path file = path.parent_path(); file.has_relative_path();
       file = file.parent_path()) {
    if (std::filesystem::is_regular_file(file, unknown))
      return {file, path.lexically_relative(file).string()};
  }
  return {path, ""};
}

Converted convert_text(std::string_view bytes, const std::string& from, const std::string& to) {
  iconv_t handle = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) {
    fail<UsageError>("--encoding cannot be '{}'. `iconv --list` shows the choices.", from);
  }
  const std::unique_ptr<void, int (*)(iconv_t)> closer(handle, iconv_close);
  Converted result{{}, true};
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it
  for (std::size_t left = bytes.size(); left > 0 && result.complete;) {
    char block[4096];
    char* out = block;
    std::size_t room = sizeof block;
    const bool stopped = iconv(handle, &in, &left, &out, &room) == static_cast<std::size_t>(-1);
    result.complete = !stopped || errno == E2BIG;
    result.bytes.append(block, out);
  }
  return result;
}

Bytes decode_text(Bytes bytes, const std::string& encoding, const std::string& name) {
  Converted text = encoding == "UTF-8" && is_ascii(bytes) ? Converted{std::move(bytes), true}
                                                          : convert_text(bytes, encoding, "UTF-8");
  const std::size_t nul = text.bytes.find('\0');
  if (!text.complete || nul != std::string::npos) {
    fail(
        "{}, line {}: this is not {} text. Save the file as UTF-8, or name its encoding, as in "
        "--encoding windows-1252 or --encoding utf-16.",
        name, line_after(std::string_view(text.bytes).substr(0, nul)), encoding);
  }
  return std::move(text.bytes);
}

}  // namespace graphkeel
