// A lane's part of C. Where registers allow, it is read before the main loop, which then hides the
// wait; otherwise it is only drawn into L2 then, and read piece by piece in the epilogue.
#pragma once

#include "elementwise.h"
#include "hopper/layout.h"

namespace gs {

template <class Config, u32 kPieceValues>
class Addend {
  using L = HopperLayout<Config>;
  using Stored = typename Config::Output;
  using Pair = Pack<Stored, 2>;
  // A pair as whole registers, so that nothing takes it apart, and waits for it, before its time.
  using Words = Pack<u32, sizeof(Pair) / 4>;

  static constexpr u32 kBytesForEachSum = sizeof(typename L::Sum) + sizeof(Stored);
  static constexpr u32 kSpareRegisters =
      L::kWarpgroups == 2 && sizeof(typename L::T) == 2 ? 192 : 96;
  static constexpr bool kIsHeld = Config::kReadsC && !Config::kSplitsK &&
                                  L::kStrips * L::kValues * kBytesForEachSum / 4 <= kSpareRegisters;

 public:
  // `column` is the warp's first.
  GS_DEVICE void prefetch(const GemmArguments& g, const Work& work, u32 column) {
    const u32 first_row = work.tile_m * L::kTileM;
    const u32 lane = thread_index() % 32;
    GS_UNROLL
    for (u32 strip = 0; strip < L::kStrips; ++strip, column += 64) {
      if constexpr (kIsHeld) {
        load(held_[strip], g, work, first_row, column);
      } else {
        constexpr u32 kLineRows = 128 / sizeof(Stored);
        const Stored* c = start_of(g, work, column + lane % 16);
        for (u32 row = lane / 16 * kLineRows; row < L::kTileM; row += 2 * kLineRows) {
          prefetch_to_l2(c + smaller(first_row + row, g.m - 1));
        }
      }
    }
  }

  GS_DEVICE void get(Stored (&piece)[kPieceValues], const GemmArguments& g, const Work& work,
                     u32 column, u32 strip, u32 tile_row) const {
    Words loaded[kPieceValues / 2];
    if constexpr (!kIsHeld) {
      load(loaded, g, work, work.tile_m * L::kTileM + tile_row, column + strip * 64);
    }
    GS_UNROLL
    for (u32 v = 0; v < kPieceValues; ++v) {
      const Words& pair = kIsHeld ? held_[strip][tile_row / 4 + v / 2] : loaded[v / 2];
      piece[v] = bit_cast<Pair>(pair).at[v % 2];
    }
  }

 private:
  static GS_DEVICE const Stored* start_of(const GemmArguments& g, const Work& work, u32 column) {
    return column_start<Stored>(g.c, work.batch, smaller(column, g.n - 1));
  }

  template <u32 kPairs>
  static GS_DEVICE void load(Words (&pairs)[kPairs], const GemmArguments& g, const Work& work,
                             u32 row, u32 column) {
    const Stored* columns[2] = {start_of(g, work, column + L::column_of(0)),
                                start_of(g, work, column + L::column_of(2))};
    const u64 addresses = reinterpret_cast<u64>(columns[0]) | reinterpret_cast<u64>(columns[1]);
    if (row + kPairs * 4 <= g.m && addresses % sizeof(Pair) == 0) {
      GS_UNROLL
      for (u32 i = 0; i < kPairs; ++i) {
        pairs[i] = *reinterpret_cast<const Words*>(columns[i % 2] + row + L::row_of(0) + i / 2 * 8);
      }
    } else {
      GS_UNROLL
      for (u32 i = 0; i < kPairs; ++i) {
        const Stored* c = columns[i % 2];
        const u32 first = row + L::row_of(2 * i);
        pairs[i] =
            bit_cast<Words>(Pair{{c[smaller(first, g.m - 1)], c[smaller(first + 1, g.m - 1)]}});
      }
    }
  }

  Words held_[L::kStrips][L::kValues / 2];
};

}  // namespace gs
