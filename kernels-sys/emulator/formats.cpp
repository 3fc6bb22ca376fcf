// The value of each number format's bits, from the formats' definitions.
#include <math.h>
#include <string.h>

#include "emulator/scheduler.h"

namespace emu {
namespace {

double decode_minifloat(u32 bits, int exponent_bits, int fraction_bits, int bias) {
  const u32 fraction = bits % (1u << fraction_bits);
  const int exponent = (bits >> fraction_bits) % (1u << exponent_bits);
  const double magnitude =
      exponent == 0 ? ldexp(fraction, 1 - bias - fraction_bits)
                    : ldexp(fraction + (1u << fraction_bits), exponent - bias - fraction_bits);
  return bits >> (exponent_bits + fraction_bits) ? -magnitude : magnitude;
}

double decode_f16(u32 bits) {
  if ((bits & 0x7fff) > 0x7c00) return NAN;
  if ((bits & 0x7fff) == 0x7c00) return bits >> 15 ? -INFINITY : INFINITY;
  return decode_minifloat(bits, 5, 10, 15);
}

// Matrix instructions decode every element of every fragment, so narrow formats are looked up.
struct Tables {
  float f16[1 << 16], e4m3[256], e4m3_fnuz[256], e5m2_fnuz[256];

  Tables() noexcept {
    for (u32 bits = 0; bits < 1 << 16; ++bits) f16[bits] = decode_f16(bits);
    for (u32 bits = 0; bits < 256; ++bits) {
      e4m3[bits] = (bits & 0x7f) == 0x7f ? NAN : decode_minifloat(bits, 4, 3, 7);
      e4m3_fnuz[bits] = bits == 0x80 ? NAN : decode_minifloat(bits, 4, 3, 8);
      e5m2_fnuz[bits] = bits == 0x80 ? NAN : decode_minifloat(bits, 5, 2, 16);
    }
  }
};
const Tables tables;

template <class T>
T read(const void* bits) {
  T value;
  memcpy(&value, bits, sizeof(T));
  return value;
}

}  // namespace

u32 bytes_of(Format format) {
  if (format == Format::kF64) return 8;
  if (format == Format::kF32) return 4;
  return format == Format::kF16 || format == Format::kBF16 ? 2 : 1;
}

double decode(Format format, const void* bits) {
  switch (format) {
    case Format::kF16:
      return tables.f16[read<u16>(bits)];
    case Format::kBF16:
      return gs::bit_cast<float>(u32{read<u16>(bits)} << 16);
    case Format::kE4M3:
      return tables.e4m3[read<gs::u8>(bits)];
    case Format::kE5M2:
      return tables.f16[read<gs::u8>(bits) << 8];
    case Format::kE4M3Fnuz:
      return tables.e4m3_fnuz[read<gs::u8>(bits)];
    case Format::kE5M2Fnuz:
      return tables.e5m2_fnuz[read<gs::u8>(bits)];
    case Format::kI8:
      return read<gs::i8>(bits);
    case Format::kF32:
      return read<float>(bits);
    default:
      return read<double>(bits);
  }
}

u16 encode_16_bits(Format format, float value) {
  if (format == Format::kF16) return gs::bit_cast<u16>(static_cast<_Float16>(value));
  if (isnan(value)) return 0x7fff;
  const u32 bits = gs::bit_cast<u32>(value);
  const u32 kept = bits >> 16, dropped = bits & 0xffff;
  return kept + (dropped > 0x8000 || (dropped == 0x8000 && kept % 2 == 1));
}

void add_to_sum(Format input, void* sums, u32 slot, double term) {
  if (input == Format::kF64) {
    static_cast<double*>(sums)[slot] += term;
  } else if (input == Format::kI8) {
    static_cast<u32*>(sums)[slot] += static_cast<u32>(static_cast<gs::i64>(term));
  } else {
    float& sum = static_cast<float*>(sums)[slot];
    sum = static_cast<float>(sum + term);
  }
}

}  // namespace emu
