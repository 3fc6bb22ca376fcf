// Split-K within one launch: every split stores its sums, and the last to arrive adds them up.
#pragma once

#include "elementwise.h"
#include "hopper/layout.h"

namespace gs {

// Each warp does this by itself. It adds in the splits' order, so the result is the same in every
// run. Returns whether this warp now holds the total.
template <class Config>
GS_DEVICE bool add_splits(typename HopperLayout<Config>::Sums& sums, const GemmArguments& g,
                          const Work& work, u32 warp) {
  using L = HopperLayout<Config>;
  using Quad = Pack<typename L::Sum, 4>;
  constexpr u32 kStripQuads = L::kValues / 4;
  constexpr u32 kQuads = L::kStrips * kStripQuads;
  const u32 lane = thread_index() % 32;
  const u32 slot = work.tile * L::kConsumerWarps + warp;
  Quad* partial_sums = static_cast<Quad*>(g.partial_sums) +
                       static_cast<u64>(slot) * g.splits.value * kQuads * 32 + lane;

  Quad* own = partial_sums + work.split * kQuads * 32;
  GS_UNROLL
  for (u32 q = 0; q < kQuads; ++q) {
    auto* values = sums[q / kStripQuads] + q % kStripQuads * 4;
    own[q * 32] = Quad{{values[0], values[1], values[2], values[3]}};
    GS_UNROLL
    for (int v = 0; v < 4; ++v) values[v] = 0;
  }
  device_fence();
  warp_barrier();
  const u32 earlier = lane == 0 ? count_and_wrap(g.arrivals + slot, g.splits.value - 1) : 0;
  if (from_first_lane(earlier) != g.splits.value - 1) return false;
  device_fence();

  GS_ROLLED
  for (u32 split = 0; split < g.splits.value; ++split, partial_sums += kQuads * 32) {
    GS_UNROLL
    for (u32 q = 0; q < kQuads; ++q) {
      const Quad part = partial_sums[q * 32];
      auto* values = sums[q / kStripQuads] + q % kStripQuads * 4;
      GS_UNROLL
      for (int v = 0; v < 4; ++v) values[v] = plus(values[v], part.at[v]);
    }
  }
  return true;
}

}  // namespace gs
