// gzip, bzip2, xz and Zstandard. libarchive would do all four, but it skips gzip's checksum and
// brings libxml2 and ICU into the wheel.
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <functional>
#include <memory>
#include <span>

#include "core/errors.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {
namespace {

enum class Step { more, ended, damaged, too_large };

/// One stream. A call drops what it read from the front of `in`, and what it filled from `out`.
using Decoder = std::function<Step(std::string_view& in, std::span<char>& out)>;

/// zlib, libbz2 and liblzma have one shape of interface.
template <class Stream, class Run>
Decoder decoder_of(std::shared_ptr<Stream> stream, Run run, int more, int ended,
                   int too_large = INT_MIN) {
  return [=](std::string_view& in, std::span<char>& out) {
    const std::size_t offered = std::min<std::size_t>(in.size(), 1 << 30);
    stream->next_in = reinterpret_cast<decltype(stream->next_out)>(const_cast<char*>(in.data()));
    stream->avail_in = offered;
    stream->next_out = reinterpret_cast<decltype(stream->next_out)>(out.data());
    stream->avail_out = out.size();
    const int status = run(stream.get());
    in.remove_prefix(offered - stream->avail_in);
    out = out.last(stream->avail_out);
    if (status == too_large) return Step::too_large;
    return status == ended ? Step::ended : status == more ? Step::more : Step::damaged;
  };
}

template <class Stream, class End>
std::shared_ptr<Stream> new_stream(End end) {
  return {new Stream(), [end](Stream* stream) {
            end(stream);
            delete stream;
          }};
}

/// The bytes that a decoder may look back over.
Index max_window() { return std::min(usable_memory() / 2, Index{1} << 31); }

Decoder gzip_decoder() {
  const auto stream = new_stream<z_stream>(inflateEnd);
  if (inflateInit2(stream.get(), 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  return decoder_of(
      stream, [](z_stream* own) { return inflate(own, Z_NO_FLUSH); }, Z_OK, Z_STREAM_END);
}

Decoder bzip2_decoder() {
  const auto stream = new_stream<bz_stream>(BZ2_bzDecompressEnd);
  if (BZ2_bzDecompressInit(stream.get(), 0, 0) != BZ_OK) throw std::bad_alloc();
  return decoder_of(stream, BZ2_bzDecompress, BZ_OK, BZ_STREAM_END);
}

Decoder xz_decoder() {
  const auto stream = new_stream<lzma_stream>(lzma_end);
  if (lzma_stream_decoder(stream.get(), max_window(), 0) != LZMA_OK) throw std::bad_alloc();
  return decoder_of(
      stream, [](lzma_stream* own) { return lzma_code(own, LZMA_RUN); }, LZMA_OK, LZMA_STREAM_END,
      LZMA_MEMLIMIT_ERROR);
}

Decoder zstd_decoder() {
  const std::shared_ptr<ZSTD_DStream> stream(ZSTD_createDStream(), ZSTD_freeDStream);
  if (!stream) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(stream.get(), ZSTD_d_windowLogMax, std::ilogb(max_window()));
  return [=](std::string_view& in, std::span<char>& out) {
    ZSTD_inBuffer from = {in.data(), in.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream.get(), &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(status);
    if (code == ZSTD_error_frameParameter_windowTooLarge || code == ZSTD_error_memory_allocation)
      return Step::too_large;
    return ZSTD_isError(status) != 0 ? Step::damaged : status == 0 ? Step::ended : Step::more;
  };
}

struct Compression {
  std::string_view name;
  std::string_view extension;
  std::string_view magic;  // ? is any byte
  Decoder (*decoder)();

  bool starts(std::string_view bytes) const {
    return std::ranges::equal(magic, bytes.substr(0, magic.size()), [](char wanted, char byte) {
      return wanted == '?' || wanted == byte;
    });
  }
};

constexpr Compression kCompressions[] = {
    {"gzip", ".gz", "\x1F\x8B", gzip_decoder},
    {"bzip2", ".bz2", "BZh?1AY&SY", bzip2_decoder},
    {"xz", ".xz", "\3757zXZ", xz_decoder},
    {"Zstandard", ".zst", "\x28\xB5\x2F\xFD", zstd_decoder},
    {"Zstandard", ".zstd", "\x50\x2A\x4D\x18", zstd_decoder}};  // pzstd starts with this frame

}  // namespace

Bytes decompressed(Bytes bytes, const std::string& name) {
  const auto* format = std::ranges::find_if(
      kCompressions, [&](const Compression& each) { return each.starts(bytes); });
  if (format == std::end(kCompressions)) return bytes;
  Bytes unpacked;
  std::string block(1 << 16, '\0');
  // Files that were joined hold several streams, with zeros between them at most.
  for (std::string_view in = bytes; !in.empty();) {
    const Decoder decode = format->decoder();
    for (Step step = Step::more; step != Step::ended;) {
      std::span<char> room = block;
      const std::size_t before = in.size();
      step = decode(in, room);
      const bool stuck = step == Step::more && in.size() == before && room.size() == block.size();
      if (step == Step::too_large) {
        fail("{} needs a larger window to unpack than the limit of {}. Unpack it first.", name,
             describe_bytes(max_window()));
      }
      if (step == Step::damaged || stuck)
        fail("{} is a damaged or incomplete {} file. Copy it again.", name, format->name);
      unpacked.append(block.data(), room.data());
      check_unpacked_size(std::ssize(unpacked), std::ssize(bytes), name);
    }
    in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
  }
  return unpacked;
}

bool is_compression_extension(std::string_view extension) {
  return std::ranges::count(kCompressions, extension, &Compression::extension) > 0;
}

void check_unpacked_size(Index unpacked, Index packed, const std::string& name) {
  if (unpacked > max_unpacked(packed))
    fail(
        "{} unpacks to over 200 times its size, which is the limit. If that is right, unpack it "
        "first.",
        name);
  require_room(2.0 * static_cast<double>(unpacked), name);
}

}  // namespace graphkeel
