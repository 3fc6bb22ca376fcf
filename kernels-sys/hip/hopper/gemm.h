// The Hopper GEMM: persistent and warp-specialised, with wgmma fed by TMA.
//
// One or two consumer warpgroups multiply, and one thread after them loads. A block stays on its
// multiprocessor and takes tile after tile, so the next tile's loads overlap this one's epilogue.
// The two blocks of a cluster share an operand and each load half of it.
#pragma once

#include "hopper/consumer.h"
#include "hopper/epilogue.h"
#include "hopper/producer.h"
#include "hopper/split.h"

namespace gs {

template <class Config>
class HopperGemm {
  using L = HopperLayout<Config>;
  // With two consumers the producer is a whole warpgroup, as only that can hand over registers.
  static constexpr bool kMovesRegisters = L::kWarpgroups == 2;
  static_assert(Config::kThreads == L::kConsumerWarps * 32 + (kMovesRegisters ? 128 : 32));
  static_assert(L::kClusterSize <= 2);

 public:
  static GS_DEVICE void run(const HopperArguments& h) {
    GS_SHARED_MEMORY(shared, Config::kSharedBytes);
    // The shuffle tells the compiler that the value is the same in every lane.
    const u32 warp = from_first_lane(thread_index() / 32);
    const bool produces = thread_index() == L::kConsumerWarps * 32;
    if (produces) prepare(h, shared_address(shared));
    if constexpr (L::kClusterSize == 1) {
      block_barrier();
    } else {
      cluster_barrier();
    }

    if (warp >= L::kConsumerWarps) {
      if constexpr (kMovesRegisters) shrink_registers<40>();
      if (produces) HopperProducer<Config>::run(h, shared_address(shared));
    } else {
      if constexpr (kMovesRegisters) grow_registers<232>();
      consume(h, shared, warp);
    }
    // The other block may still be signalling this one's barriers.
    if constexpr (L::kClusterSize > 1) cluster_barrier();
  }

 private:
  static GS_DEVICE void prepare(const HopperArguments& h, u32 base) {
    if (h.gemm.k > 0) {
      prefetch_tensor_map(h.a);
      prefetch_tensor_map(h.b);
    }
    if (h.d_is_mapped) prefetch_tensor_map(h.d);
    for (typename L::Ring ring{base}; ring.parity == 0; ring.advance()) {
      mbarrier_init(ring.filled(), 1);
      mbarrier_init(ring.drained(), L::kConsumerWarps * L::kClusterSize);
    }
    publish_mbarriers();
  }

  static GS_DEVICE void consume(const HopperArguments& h, char* shared, u32 warp) {
    const GemmArguments& g = h.gemm;
    await_earlier_kernels();
    HopperConsumer<Config> consumer(shared, warp);
    HopperEpilogue<Config> epilogue(h, shared, warp);
    for (u32 item = L::first_item(); item < g.work_items; item += L::item_stride()) {
      const Work work = L::work_of(item, g);
      typename L::Sums sums;
      epilogue.prefetch(work);
      consumer.accumulate(sums, work.steps);
      epilogue.share_bias();
      if (epilogue.first_column(work) >= g.n || work.tile_m * L::kTileM >= g.m) continue;
      if constexpr (Config::kSplitsK) {
        if (!add_splits<Config>(sums, g, work, warp)) continue;
      }
      epilogue.store(sums, work);
    }
    epilogue.drain();
  }
};

}  // namespace gs
