// One stage's product in f64 or true f32, which wgmma lacks. Each warp does its 16 columns of a
// strip, and leaves the sums in the registers that wgmma would. K is contiguous in both operands.
#pragma once

#include "hopper/layout.h"

namespace gs {

template <class Config>
GS_DEVICE void multiply_doubles(typename HopperLayout<Config>::Sums& sums, const char* stage,
                                u32 warp) {
  using L = HopperLayout<Config>;
  using Pair = Pack<double, 2>;
  const u32 lane = thread_index() % 32;
  const u32 first_column = warp / 4 * L::kStrips * 64 + warp % 4 * 16;
  GS_UNROLL
  for (u32 slice = 0; slice < L::kSlabs * 2; ++slice) {
    // Lanes take every other chunk of a line, which TMA's swizzle spreads over all the banks.
    const u32 chunk = (lane % 4 * 2 + slice % 2) ^ lane / 4;
    const char* a = stage + slice / 2 * L::kSlabBytes + lane / 4 * 128 + chunk * kChunkBytes;
    const char* b = a + L::kSlabBytesA + first_column * 128;
    double left[L::kStrips][4];
    GS_UNROLL
    for (u32 strip = 0; strip < L::kStrips; ++strip) {
      GS_UNROLL
      for (u32 half = 0; half < 2; ++half) {
        // Read one by one, they land in the instruction's own registers and need no copying.
        auto* pair = reinterpret_cast<const volatile double*>(b + (strip * 64 + half * 8) * 128);
        left[strip][half] = pair[0];
        left[strip][half + 2] = pair[1];
      }
    }
    GS_UNROLL
    for (u32 row = 0; row < L::kTileM; row += 8) {
      const Pair right = *reinterpret_cast<const Pair*>(a + row * 128);
      GS_UNROLL
      for (u32 strip = 0; strip < L::kStrips; ++strip) {
        mma_sync<double>(sums[strip] + row / 2, left[strip], right.at);
      }
    }
  }
}

template <class Config>
GS_DEVICE void multiply_floats(typename HopperLayout<Config>::Sums& sums, const char* stage,
                               u32 warp) {
  using L = HopperLayout<Config>;
  using Quad = Pack<float, 4>;
  const u32 lane = thread_index() % 32;
  const u32 first_column = warp / 4 * L::kStrips * 64 + warp % 4 * 16;
  // Unrolled whole, this would outgrow the instruction cache.
  GS_UNROLL_TWICE
  for (u32 chunk = 0; chunk < L::kSlabs * 8; ++chunk) {
    // Of the eight lines from `first`, which share one period of the swizzle.
    const auto read = [&](u32 first, u32 line) {
      const char* own = stage + chunk / 8 * L::kSlabBytes + line * 128 + (chunk % 8 ^ line) * 16;
      return *reinterpret_cast<const Quad*>(own + first * 128);
    };
    Quad columns[2 * L::kStrips];
    GS_UNROLL
    for (u32 i = 0; i < 2 * L::kStrips; ++i) {
      columns[i] = read(L::kTileM + first_column + i / 2 * 64 + i % 2 * 8, lane / 4);
    }
    GS_UNROLL
    for (u32 row = 0; row < L::kTileM; row += 8) {
      const Quad rows[2] = {read(row, lane % 4 * 2), read(row, lane % 4 * 2 + 1)};
      GS_UNROLL
      for (u32 k = 0; k < 4; ++k) {
        GS_UNROLL
        for (u32 v = 0; v < 4 * L::kStrips; ++v) {
          sums[v / 4][row / 2 + v % 4] += rows[v % 2].at[k] * columns[v / 2].at[k];
        }
      }
    }
  }
}

}  // namespace gs
