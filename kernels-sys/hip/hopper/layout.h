// The Hopper kernel's shared memory, and the ring of stages in it.
//
// D is column-major and wgmma's sums are row-major, so the kernel computes D's transpose: columns
// of B are wgmma's 64 rows, and the tile's rows of A are its columns.
#pragma once

#include "platform.h"
#include "schedule.h"

#if !defined(GS_EMULATED)
#include "platform/ptx_hopper.h"
#endif

namespace gs {

template <class Config>
struct HopperLayout {
  using T = typename Config::Input;
  using Sum = AccumulatorOf<T>;
  static constexpr u32 kTileM = Config::kTileM, kTileN = Config::kTileN;
  static constexpr u32 kClusterSize = Config::kClusterM * Config::kClusterN;
  static constexpr u32 kWarpgroups = Config::kWavesN / 4;
  static constexpr u32 kConsumerWarps = Config::kWavesN;
  // Strips of 64 columns of D that one warpgroup computes, and a thread's sums in each.
  static constexpr u32 kStrips = kTileN / 64 / kWarpgroups;
  static constexpr u32 kValues = kTileM / 2;
  using Sums = Sum[kStrips][kValues];

  // A slab is 128 bytes of K, the width of TMA's swizzle. In either layout of an operand, 64 of its
  // lines make one square of a slab.
  static constexpr u32 kSlabDepth = 128 / sizeof(T);
  static constexpr u32 kSlabs = Config::kDepth / kSlabDepth;
  static constexpr u32 kSquareBytes = 64 * 128;
  static constexpr u32 kSlabBytesA = kTileM * 128;
  static constexpr u32 kSlabBytes = kSlabBytesA + kTileN * 128;
  static constexpr u32 kStageBytes = kSlabs * kSlabBytes;

  // Each warp has two buffers for 16 columns of D on their way out.
  static constexpr u32 kOutboxBytes = 16 * 128;
  static constexpr u32 kOutboxes = Config::kStages * kStageBytes;
  static constexpr u32 kBias = kOutboxes + kConsumerWarps * 2 * kOutboxBytes;
  static constexpr u32 kBarriers = kBias + kWarpgroups * kTileM * sizeof(Sum);
  static_assert(kBarriers + Config::kStages * 16 == Config::kSharedBytes);

  // A position in the ring. `filled` completes when a stage's bytes have landed, and `drained` when
  // every consumer warp of the cluster has finished with them.
  struct Ring {
    u32 base;
    u32 stage = 0, parity = 0;

    GS_DEVICE u32 data() const { return base + stage * kStageBytes; }
    GS_DEVICE u32 filled() const { return base + kBarriers + stage * 16; }
    GS_DEVICE u32 drained() const { return filled() + 8; }
    GS_DEVICE void advance() {
      if (++stage < Config::kStages) return;
      stage = 0;
      parity ^= 1;
    }
  };

  // Where a lane's sum lies within its warp's 16 columns of a strip.
  static GS_DEVICE u32 row_of(u32 value) {
    return value / 4 * 8 + thread_index() % 4 * 2 + value % 2;
  }
  static GS_DEVICE u32 column_of(u32 value) { return thread_index() % 32 / 4 + value / 2 % 2 * 8; }

  static GS_DEVICE u32 rank() { return block_index() % kClusterSize; }
  static GS_DEVICE u32 first_item() { return block_index() / kClusterSize; }
  static GS_DEVICE u32 item_stride() { return block_count() / kClusterSize; }

  // This block's tile within its cluster's work item.
  static GS_DEVICE Work work_of(u32 item, const GemmArguments& g) {
    Work work = locate_work<Config::kDepth>(item, g);
    work.tile = work.tile * kClusterSize + rank();
    work.tile_m = work.tile_m * Config::kClusterM + rank() % Config::kClusterM;
    work.tile_n = work.tile_n * Config::kClusterN + rank() / Config::kClusterM;
    return work;
  }
};

}  // namespace gs
