// mma.sync: two 16 x 8 instructions side by side make a 16 x 16 fragment.
#pragma once

#include "mma/fma.h"

namespace gs {

template <class T>
struct MmaRegister {
  using Type = u32;
};
template <>
struct MmaRegister<double> {
  using Type = double;
};

template <class T>
struct Mma {
  using Register = typename MmaRegister<T>::Type;
  static constexpr int kM = 16, kN = 16;
  static constexpr int kLines = 2, kLaneGroups = 4, kChunks = 1, kValues = 8;
  static constexpr int kParts = kChunkBytes / sizeof(Register) / 2;

  static GS_DEVICE u32 line_a(u32 lane, int i) { return lane / 4 + i * 8; }
  static GS_DEVICE u32 line_b(u32 lane, int i) { return lane / 4 + i * 8; }
  static GS_DEVICE u32 k_group(u32 lane) { return lane % 4; }
  static GS_DEVICE u32 row(u32 lane, int value) { return lane / 4 + value / 2 % 2 * 8; }
  static GS_DEVICE u32 column(u32 lane, int value) {
    return value / 4 * 8 + lane % 4 * 2 + value % 2;
  }
  // Eight lanes read four chunks of two neighbouring lines, which must take different halves.
  static GS_DEVICE u32 swizzle(u32 line) { return line % 2 * 4 + line / 2 % 4; }

  static GS_DEVICE void multiply(Pack<AccumulatorOf<T>, kValues>& sums, const Pack<Chunk, 2>& a,
                                 const Pack<Chunk, 2>& b, int part) {
    using Line = Pack<Register, 2 * kParts>;
    const Line upper = bit_cast<Line>(a.at[0]);
    const Line lower = bit_cast<Line>(a.at[1]);
    const int first = 2 * part;
    const Register left[4] = {upper.at[first], lower.at[first], upper.at[first + 1],
                              lower.at[first + 1]};
    GS_UNROLL
    for (int half = 0; half < 2; ++half) {
      const Line line = bit_cast<Line>(b.at[half]);
      const Register right[2] = {line.at[first], line.at[first + 1]};
      mma_sync<T>(sums.at + 4 * half, left, right);
    }
  }
};

// The tensor cores would round f32 inputs to 10 bits.
template <>
struct Mma<float> : Fma<float> {};

}  // namespace gs
