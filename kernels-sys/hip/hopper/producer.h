// The one thread of a block that keeps the ring filled, across tiles.
#pragma once

#include "hopper/layout.h"

namespace gs {

template <class Config>
class HopperProducer {
  using L = HopperLayout<Config>;

 public:
  static GS_DEVICE void run(const HopperArguments& h, u32 base) {
    const GemmArguments& g = h.gemm;
    typename L::Ring ring{base};
    u32 item = L::first_item();
    Work work = L::work_of(item, g);
    await_earlier_kernels();
    while (item < g.work_items) {
      const u32 batch_a = g.a.batch_stride == 0 ? 0 : work.batch;
      const u32 batch_b = g.b.batch_stride == 0 ? 0 : work.batch;
      for (u32 step = work.first_step; step < work.first_step + work.steps; ++step) {
        mbarrier_wait(ring.drained(), ring.parity ^ 1);
        mbarrier_arrive_expecting(ring.filled(), h.stage_bytes);
        GS_UNROLL
        for (u32 slab = 0; slab < L::kSlabs; ++slab) {
          const u32 k = step * Config::kDepth + slab * L::kSlabDepth;
          const u32 target = ring.data() + slab * L::kSlabBytes;
          load<L::kTileM, Config::kAIsKMajor, Config::kClusterN>(
              target, h.a, work.tile_m * L::kTileM, k, batch_a, ring.filled());
          load<L::kTileN, Config::kBIsKMajor, Config::kClusterM>(
              target + L::kSlabBytesA, h.b, work.tile_n * L::kTileN, k, batch_b, ring.filled());
        }
        ring.advance();
      }
      item += L::item_stride();
      work = L::work_of(item, g);
    }
  }

 private:
  // Blocks that share an operand each load a part of its slab, for all of them.
  template <u32 kLines, bool kIsKMajor, u32 kSharers>
  static GS_DEVICE void load(u32 target, const TensorMap& map, u32 line, u32 k, u32 batch,
                             u32 barrier) {
    const u32 part = kSharers == 1 ? 0 : L::rank();
    const auto copy = [&](u32 offset, u32 inner, u32 outer) {
      if constexpr (kSharers == 1) {
        tma_load(target + offset, map, inner, outer, batch, barrier);
      } else {
        tma_multicast(target + offset, map, inner, outer, batch, barrier, (1 << kSharers) - 1);
      }
    };
    if constexpr (kIsKMajor) {
      const u32 first = part * (kLines / kSharers);
      copy(first * 128, k, line + first);
    } else {
      const u32 first = part * (L::kSlabDepth / kSharers);
      GS_UNROLL
      for (u32 square = 0; square < kLines / 64; ++square) {
        copy(square * L::kSquareBytes + first * 128, line + square * 64, k + first);
      }
    }
  }
};

}  // namespace gs
