// WMMA in waves of 32: GS_WMMA is 1 on RDNA 3 (gfx11), 2 on RDNA 4 (gfx120x) and 3 on gfx1250.
#pragma once

#include "mma/amd.h"
#include "mma/fma.h"

namespace gs {

#if GS_WMMA == 1
// Both halves of the wave must hold the same inputs.
template <class T>
using WmmaShape = Mma16x16<T, 1, sizeof(T), 1>;
#elif GS_WMMA == 2
template <class T>
using WmmaShape = Mma16x16<T, 2, 1, 2 / sizeof(T)>;
#else
template <class T>
constexpr int kWmmaChunks = kSame<T, float>                  ? 1
                            : sizeof(T) == 2 || kSame<T, i8> ? 2
                                                             : 4;
template <class T>
using WmmaShape = Mma16x16<T, 2, kWmmaChunks<T>, kSame<T, float> ? 2 : 1>;
#endif

template <class T>
struct Mma : WmmaShape<T> {
  using Shape = WmmaShape<T>;
  using Fragment = typename Shape::Fragment;
  using Sums = typename Shape::Sums;

  static GS_DEVICE u32 row(u32 lane, int value) {
    return GS_WMMA == 1 ? value * 2 + lane / 16 : lane / 16 * 8 + value;
  }

  template <class Element, int kCount>
  static GS_DEVICE Vector<Element, kCount> as(const Fragment& fragment, int part) {
    return Shape::template operand<Vector<Element, kCount>>(fragment, part);
  }

  static GS_DEVICE void multiply(Sums& sums, const Fragment& a, const Fragment& b, int part) {
    auto d = bit_cast<typename Shape::SumRegisters>(sums);
#define GS_WMMA_OF(name) d = __builtin_amdgcn_wmma_##name
#define GS_A(Element, count) as<Element, count>(a, part)
#define GS_B(Element, count) as<Element, count>(b, part)
    // Integer forms take "is signed" before each input, and end with "saturate".
#if GS_WMMA == 1
    if constexpr (kSame<T, F16>) {
      GS_WMMA_OF(f32_16x16x16_f16_w32)(GS_A(_Float16, 16), GS_B(_Float16, 16), d);
    } else if constexpr (kSame<T, BF16>) {
      GS_WMMA_OF(f32_16x16x16_bf16_w32)(GS_A(short, 16), GS_B(short, 16), d);
    } else {
      GS_WMMA_OF(i32_16x16x16_iu8_w32)(true, GS_A(i32, 4), true, GS_B(i32, 4), d, false);
    }
#elif GS_WMMA == 2
    if constexpr (kSame<T, F16>) {
      GS_WMMA_OF(f32_16x16x16_f16_w32_gfx12)(GS_A(_Float16, 8), GS_B(_Float16, 8), d);
    } else if constexpr (kSame<T, BF16>) {
      GS_WMMA_OF(f32_16x16x16_bf16_w32_gfx12)(GS_A(short, 8), GS_B(short, 8), d);
    } else if constexpr (kSame<T, E4M3>) {
      GS_WMMA_OF(f32_16x16x16_fp8_fp8_w32_gfx12)(GS_A(i32, 2), GS_B(i32, 2), d);
    } else if constexpr (kSame<T, E5M2>) {
      GS_WMMA_OF(f32_16x16x16_bf8_bf8_w32_gfx12)(GS_A(i32, 2), GS_B(i32, 2), d);
    } else {
      GS_WMMA_OF(i32_16x16x16_iu8_w32_gfx12)(true, GS_A(i32, 2), true, GS_B(i32, 2), d, false);
    }
#else
    // The zeros leave signs as they are, and give no hint that an input is used again.
    if constexpr (kSame<T, F16>) {
      GS_WMMA_OF(f32_16x16x32_f16)(0, GS_A(_Float16, 16), 0, GS_B(_Float16, 16), 0, d, 0, 0);
    } else if constexpr (kSame<T, BF16>) {
      GS_WMMA_OF(f32_16x16x32_bf16)(0, GS_A(BuiltinBF16, 16), 0, GS_B(BuiltinBF16, 16), 0, d, 0, 0);
    } else if constexpr (kSame<T, float>) {
      GS_WMMA_OF(f32_16x16x4_f32)(0, GS_A(float, 2), 0, GS_B(float, 2), 0, d, 0, 0);
    } else if constexpr (kSame<T, E4M3>) {
      GS_WMMA_OF(f32_16x16x128_fp8_fp8)(GS_A(i32, 16), GS_B(i32, 16), 0, d, 0, 0);
    } else if constexpr (kSame<T, E5M2>) {
      GS_WMMA_OF(f32_16x16x128_bf8_bf8)(GS_A(i32, 16), GS_B(i32, 16), 0, d, 0, 0);
    } else {
      GS_WMMA_OF(i32_16x16x64_iu8)(true, GS_A(i32, 8), true, GS_B(i32, 8), d, 0, 0);
    }
#endif
    sums = bit_cast<Sums>(d);
  }
};

template <>
struct Mma<double> : Fma<double> {};
#if GS_WMMA < 3
template <>
struct Mma<float> : Fma<float> {};
#endif

}  // namespace gs
