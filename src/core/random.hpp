// Random numbers keyed by (seed, stream, step, item), never by thread: one seed gives the same
// draws at any thread count, after a resume, and on any device.
#pragma once

#include <Random123/philox.h>

#include <cmath>
#include <iterator>
#include <numbers>
#include <utility>

#include "core/types.hpp"

namespace graphkeel {

/// Names a use of randomness, so that two uses of one seed are independent. (FNV-1a.)
constexpr std::uint32_t stream_key(const char* name) {
  std::uint32_t hash = 2166136261U;
  for (; *name != 0; ++name) hash = (hash ^ static_cast<unsigned char>(*name)) * 16777619U;
  return hash;
}

struct CounterRng {
  std::uint64_t seed = 0;
  std::uint32_t stream = 0;
  std::uint32_t step = 0;

  CounterRng of(const char* name) const { return {seed, stream * 31 + stream_key(name), step}; }

  /// Four independent 32-bit words. Seven rounds are the fewest that pass BigCrush.
  GK_HOST_DEVICE philox4x32_ctr_t operator()(Index item) const {
    const philox4x32_ctr_t counter = {
        {static_cast<std::uint32_t>(item), static_cast<std::uint32_t>(item >> 32), step, stream}};
    const philox4x32_key_t key = {
        {static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)}};
    return philox4x32_R(7, counter, key);
  }
};

/// One word for each item, by two rounds of multiply and shift under a key from a CounterRng. It is
/// for masks and samples in a loop that is vectorised, which Philox's wide products would prevent.
class HashRng {
 public:
  HashRng(const CounterRng& rng) : key_(rng(0)) {}

  GK_HOST_DEVICE std::uint32_t operator()(Index item) const {
    std::uint32_t x = static_cast<std::uint32_t>(item) * 0x9E3779B1U + key_.v[0];
    x = (x ^ x >> 16) * 0x21F0AAADU + key_.v[1];
    x = (x ^ x >> 15) * 0x735A2D97U;
    return x ^ x >> 15;
  }

 private:
  philox4x32_ctr_t key_;
};

/// In [0, 1).
GK_HOST_DEVICE inline float to_unit(std::uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>(word >> 8)) * 0x1p-24F;
}

/// In [0, count), for counts below 2^32.
GK_HOST_DEVICE inline Index to_below(std::uint32_t word, Index count) {
  return static_cast<Index>((word * static_cast<std::uint64_t>(count)) >> 32);
}

/// A sequence of draws for host code. Parallel loops make one for each item.
class Random {
 public:
  Random(std::uint64_t seed, const char* stream, Index item = 0)
      : draws_{seed, stream_key(stream), static_cast<std::uint32_t>(item)} {}

  std::uint32_t word() {
    if (used_ % 4 == 0) words_ = draws_(used_ / 4);
    return words_.v[used_++ % 4];
  }
  double uniform() { return (word() + 0.5) * 0x1p-32; }  // in (0, 1)
  Index below(Index count) { return to_below(word(), count); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// The words drawn so far, and a way to go on from there.
  Index position() const { return used_; }
  void seek(Index position) {
    used_ = position;
    words_ = draws_(used_ / 4);
  }

  template <class Items>
  void shuffle(Items& items) {
    for (Index i = std::ssize(items); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  CounterRng draws_;
  philox4x32_ctr_t words_ = {};
  Index used_ = 0;
};

}  // namespace graphkeel
