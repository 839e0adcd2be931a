// Four floats as one register, on any processor, and the same in half the memory.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace graphkeel {

using Lanes = float __attribute__((vector_size(16)));
using IntLanes = std::int32_t __attribute__((vector_size(16)));
/// bfloat16: the upper half of each float.
using HalfLanes = std::uint16_t __attribute__((vector_size(8)));

constexpr int kLaneCount = 4;

inline Lanes load_lanes(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

inline void store_lanes(Lanes lanes, float* to) { std::memcpy(to, &lanes, sizeof lanes); }

inline Lanes max_lanes(Lanes a, Lanes b) { return a > b ? a : b; }
inline Lanes sqrt_lanes(Lanes x) {
  return Lanes{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
}
inline float sum_lanes(Lanes lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

inline HalfLanes narrowed(Lanes lanes) {
  return __builtin_convertvector((std::bit_cast<IntLanes>(lanes) + 0x8000) >> 16, HalfLanes);
}

inline Lanes widened(HalfLanes halves) {
  return std::bit_cast<Lanes>(__builtin_convertvector(halves, IntLanes) << 16);
}

}  // namespace graphkeel
