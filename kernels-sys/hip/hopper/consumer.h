// A warpgroup's main loop: wgmma on each stage as it arrives.
#pragma once

#include "hopper/layout.h"
#include "hopper/wide.h"

namespace gs {

template <class Config>
class HopperConsumer {
  using L = HopperLayout<Config>;
  using T = typename L::T;
  using Sum = typename L::Sum;
  using Ring = typename L::Ring;
  using Sums = typename L::Sums;

 public:
  GS_DEVICE HopperConsumer(const char* shared, u32 warp)
      : shared_(shared), ring_{shared_address(shared)}, warp_(warp) {}

  GS_DEVICE void accumulate(Sums& sums, u32 steps) {
    clear(sums);
    if constexpr (sizeof(T) >= 4) {
      accumulate_without_wgmma(sums, steps);
    } else if constexpr (sizeof(T) == 1 && !kSame<T, i8>) {
      accumulate_outside_wgmma(sums, steps);
    } else {
      accumulate_in_wgmma(sums, steps);
    }
  }

 private:
  // One step's instructions are still running while the next step's are issued.
  GS_DEVICE void accumulate_in_wgmma(Sums& sums, u32 steps) {
    u32 previous = 0;
    GS_ROLLED
    for (u32 step = 0; step < steps; ++step) {
      mbarrier_wait(ring_.filled(), ring_.parity);
      wgmma_fence();
      GS_UNROLL
      for (u32 slice = 0; slice < kSlices; ++slice) {
        GS_UNROLL
        for (u32 strip = 0; strip < L::kStrips; ++strip) {
          multiply(sums[strip], strip, slice, true);
        }
      }
      wgmma_commit();
      await_wgmma<1>();
      if (step > 0) release(previous);
      previous = ring_.drained();
      ring_.advance();
    }
    await_wgmma<0>();
    if (steps > 0) release(previous);
    GS_UNROLL
    for (u32 strip = 0; strip < L::kStrips; ++strip) pin_all(sums[strip]);
  }

  // On 8-bit floats wgmma keeps only about 14 bits of a sum, so each step's product is added in
  // true f32. The other warpgroup has the tensor cores meanwhile.
  GS_DEVICE void accumulate_outside_wgmma(Sums& sums, u32 steps) {
    Sum product[L::kValues] = {};
    GS_ROLLED
    for (u32 step = 0; step < steps; ++step) {
      mbarrier_wait(ring_.filled(), ring_.parity);
      GS_UNROLL
      for (u32 strip = 0; strip < L::kStrips; ++strip) {
        pin_all(product);
        wgmma_fence();
        GS_UNROLL
        for (u32 slice = 0; slice < kSlices; ++slice) multiply(product, strip, slice, slice > 0);
        wgmma_commit();
        await_wgmma<0>();
        pin_all(product);
        if (strip == L::kStrips - 1) release(ring_.drained());
        GS_UNROLL
        for (u32 v = 0; v < L::kValues; ++v) sums[strip][v] += product[v];
      }
      ring_.advance();
    }
  }

  GS_DEVICE void accumulate_without_wgmma(Sums& sums, u32 steps) {
    GS_ROLLED
    for (u32 step = 0; step < steps; ++step) {
      mbarrier_wait(ring_.filled(), ring_.parity);
      const char* stage = shared_ + ring_.stage * L::kStageBytes;
      if constexpr (kSame<T, double>) {
        multiply_doubles<Config>(sums, stage, warp_);
      } else {
        multiply_floats<Config>(sums, stage, warp_);
      }
      warp_barrier();
      release(ring_.drained());
      ring_.advance();
    }
  }

  // One instruction takes a slice of 32 bytes of K.
  static constexpr u32 kSlices = L::kSlabs * 4;

  GS_DEVICE void multiply(Sum (&sums)[L::kValues], u32 strip, u32 slice, bool accumulate) const {
    const u32 b = L::kSlabBytesA + (warp_ / 4 * L::kStrips + strip) * L::kSquareBytes;
    wgmma<T, Config::kBIsKMajor, Config::kAIsKMajor>(
        sums, descriptor<Config::kBIsKMajor>(ring_.data() + b, slice),
        descriptor<Config::kAIsKMajor>(ring_.data(), slice), accumulate);
  }

  // Fields count 16 bytes: the start, the distance between squares (unused when K is contiguous)
  // and the distance between groups of eight 128-byte rows. The top bits name the swizzle.
  template <bool kIsKMajor>
  static GS_DEVICE u64 descriptor(u32 operand, u32 slice) {
    constexpr u32 kSliceBytes = kIsKMajor ? 32 : 16 * 128;
    constexpr u32 kSwizzle128 = 1u << 30;
    const u32 offset = slice / 4 * L::kSlabBytes + slice % 4 * kSliceBytes;
    const u32 low = (operand % 0x40000 / 16 | L::kSquareBytes / 16 << 16) + offset / 16;
    return static_cast<u64>(1024 / 16 | kSwizzle128) << 32 | low;
  }

  static GS_DEVICE void release(u32 barrier) {
    const u32 lane = thread_index() % 32;
    if constexpr (L::kClusterSize == 1) {
      if (lane == 0) mbarrier_arrive(barrier);
    } else {
      if (lane < L::kClusterSize) mbarrier_arrive_in_block(barrier, lane);
    }
  }

  static GS_DEVICE void clear(Sums& sums) {
    GS_UNROLL
    for (u32 strip = 0; strip < L::kStrips; ++strip) {
      GS_UNROLL
      for (u32 v = 0; v < L::kValues; ++v) sums[strip][v] = 0;
      pin_all(sums[strip]);
    }
  }

  static GS_DEVICE void pin_all(Sum (&sums)[L::kValues]) {
    GS_UNROLL
    for (u32 v = 0; v < L::kValues; ++v) pin(sums[v]);
  }

  const char* shared_;
  Ring ring_;
  u32 warp_;
};

}  // namespace gs
