// Turns a warp's sums into D, a piece of 16 columns at a time. TMA stores each piece from shared
// memory while the warp moves on. What is fused is a constant of the kernel.
#pragma once

#include "elementwise.h"
#include "hopper/addend.h"

namespace gs {

template <class Config>
class HopperEpilogue {
  using L = HopperLayout<Config>;
  using Sum = typename L::Sum;
  using Stored = typename Config::Output;
  static constexpr u32 kColumnBytes = L::kTileM * sizeof(Stored);
  static constexpr u32 kPieceBytes = kColumnBytes % 128 == 0  ? 128
                                     : kColumnBytes % 64 == 0 ? 64
                                                              : 32;
  static constexpr u32 kPieceRows = kPieceBytes / sizeof(Stored);
  static constexpr u32 kPieceValues = kPieceRows / 2;
  static constexpr u32 kBiasLoads = (L::kTileM + 127) / 128;
  using Piece = Sum[kPieceValues];

 public:
  GS_DEVICE HopperEpilogue(const HopperArguments& h, char* shared, u32 warp)
      : h_(h),
        g_(h.gemm),
        shared_(shared),
        warp_(warp),
        lane_(thread_index() % 32),
        alpha_(scaled_alpha<Sum>(h.gemm)) {}

  GS_DEVICE u32 first_column(const Work& work) const {
    return work.tile_n * L::kTileN + warp_ / 4 * L::kStrips * 64 + warp_ % 4 * 16;
  }

  // Starts the reads that the main loop can hide.
  GS_DEVICE void prefetch(const Work& work) {
    const u32 first_row = work.tile_m * L::kTileM;
    if constexpr (Config::kBias == Bias::kPerRow) {
      GS_UNROLL
      for (u32 i = 0; i < kBiasLoads; ++i) {
        const u32 row = first_row + i * 128 + thread_index() % 128;
        bias_[i] = load_bias<Sum>(g_, smaller(row, g_.m - 1));
      }
    }
    if constexpr (Config::kBias == Bias::kPerColumn) {
      GS_UNROLL
      for (u32 i = 0; i < 2 * L::kStrips; ++i) {
        const u32 column = first_column(work) + i / 2 * 64 + L::column_of(i % 2 * 2);
        bias_[i] = load_bias<Sum>(g_, smaller(column, g_.n - 1));
      }
    }
    if constexpr (Config::kReadsC) addend_.prefetch(g_, work, first_column(work));
  }

  // The whole warpgroup calls this.
  GS_DEVICE void share_bias() const {
    if constexpr (Config::kBias == Bias::kPerRow) {
      warpgroup_barrier(1 + warp_ / 4);
      GS_UNROLL
      for (u32 i = 0; i < kBiasLoads; ++i) {
        const u32 row = i * 128 + thread_index() % 128;
        if (row < L::kTileM) shared_bias()[row] = bias_[i];
      }
      warpgroup_barrier(1 + warp_ / 4);
    }
  }

  GS_DEVICE void store(const typename L::Sums& sums, const Work& work) {
    GS_UNROLL
    for (u32 strip = 0; strip < L::kStrips; ++strip) {
      const u32 column = first_column(work) + strip * 64;
      GS_UNROLL
      for (u32 row = 0; row < L::kTileM; row += kPieceRows) {
        Piece piece;
        finish(piece, sums[strip] + row / 2, work, row, strip);
        send(piece, work, work.tile_m * L::kTileM + row, column);
      }
    }
  }

  // Shared memory must outlive the stores that read it.
  GS_DEVICE void drain() const {
    if (lane_ == 0) await_tma_stores<0>();
  }

 private:
  // TMA's swizzle for rows of kPieceBytes.
  static GS_DEVICE u32 outbox_offset(u32 row, u32 column) {
    const u32 offset = column * kPieceBytes + row * sizeof(Stored);
    return offset ^ offset / 128 % (kPieceBytes / 16) * 16;
  }

  GS_DEVICE Sum* shared_bias() const {
    return reinterpret_cast<Sum*>(shared_ + L::kBias) + warp_ / 4 * L::kTileM;
  }

  GS_DEVICE void finish(Piece& piece, const Sum* sums, const Work& work, u32 tile_row,
                        u32 strip) const {
    Stored old[kPieceValues];
    if constexpr (Config::kReadsC) addend_.get(old, g_, work, first_column(work), strip, tile_row);
    GS_UNROLL
    for (u32 v = 0; v < kPieceValues; ++v) {
      Sum x = times(alpha_, sums[v]);
      if constexpr (Config::kReadsC) {
        x = plus(x, times(static_cast<Sum>(g_.beta), widen(old[v])));
      }
      if constexpr (Config::kBias == Bias::kPerRow) {
        const Sum* pair = shared_bias() + tile_row + L::row_of(v / 2 * 2);
        x = plus(x, reinterpret_cast<const Pack<Sum, 2>*>(pair)->at[v % 2]);
      }
      if constexpr (Config::kBias == Bias::kPerColumn) x = plus(x, bias_[2 * strip + v / 2 % 2]);
      piece[v] = activated(x);
    }
  }

  // The hardware's tanh has 11 good bits, enough for a 16-bit result, and halves the work of the
  // special-function unit.
  static GS_DEVICE Sum activated(Sum x) {
    constexpr Activation kActivation = Config::kActivation;
    if constexpr (sizeof(Stored) == 2 && kActivation == Activation::kGelu) {
      constexpr float kLinear = kGeluLinear / 2, kCubic = kGeluCubic / 2;
      const float half = x / 2;
      return half + half * tanh_approx(x * (kLinear + kCubic * (x * x)));
    } else {
      return activate(kActivation, x);
    }
  }

  GS_DEVICE void send(const Piece& piece, const Work& work, u32 row, u32 column) {
    const u32 outbox = L::kOutboxes + (warp_ * 2 + turn_) * L::kOutboxBytes;
    const u32 address = shared_address(shared_) + outbox;
    turn_ ^= 1;
    if (lane_ == 0) await_tma_stores<1>();
    warp_barrier();
    if constexpr (sizeof(Stored) == 2) {
      GS_UNROLL
      for (u32 v = 0; v < kPieceValues; v += 8) {
        u32 pairs[4];
        GS_UNROLL
        for (u32 i = 0; i < 4; ++i) {
          pairs[i] = narrow_pair<Stored>(piece[v + 2 * i], piece[v + 2 * i + 1]);
        }
        store_matrices(address + outbox_offset(v * 2 + lane_ / 16 * 8, lane_ % 16), pairs);
      }
    } else {
      GS_UNROLL
      for (u32 v = 0; v < kPieceValues; v += 2) {
        store_pack(shared_ + outbox + outbox_offset(L::row_of(v), L::column_of(v)),
                   Pack<Sum, 2>{{piece[v], piece[v + 1]}});
      }
    }
    publish_to_tma();
    warp_barrier();
    if (!h_.d_is_mapped) {
      copy_out(shared_ + outbox, work, row, column);
    } else if (lane_ == 0) {
      tma_store(h_.d, row, column, work.batch, address);
    }
  }

  // For a D that TMA cannot address because its columns are not aligned.
  GS_DEVICE void copy_out(const char* outbox, const Work& work, u32 row, u32 column) const {
    Stored* d = column_start<Stored>(g_.d, work.batch, column) + row;
    GS_ROLLED
    for (u32 c = 0; c < 16 && column + c < g_.n; ++c, d += g_.d.leading) {
      GS_UNROLL
      for (u32 first = 0; first < kPieceRows; first += 32) {
        const u32 r = first + lane_;
        if (r < kPieceRows && row + r < g_.m) {
          d[r] = *reinterpret_cast<const Stored*>(outbox + outbox_offset(r, c));
        }
      }
    }
  }

  const HopperArguments& h_;
  const GemmArguments& g_;
  char* shared_;
  u32 warp_, lane_;
  u32 turn_ = 0;
  Sum alpha_;
  Addend<Config, kPieceValues> addend_;
  Sum bias_[kBiasLoads + 2 * L::kStrips] = {};  // Room for either kind.
};

}  // namespace gs
