// Copies an operand that the GEMM kernels cannot read in whole chunks, transposing it if asked.
#pragma once

#include "arguments.h"
#include "platform.h"

namespace gs {

// A block of 256 threads covers 32 chunks of 8 lines or, when it transposes, 8 chunks of 32 lines.
// Either way neighbouring lanes read neighbouring memory.
template <class T>
GS_DEVICE void repack_elements(const RepackArguments& r) {
  constexpr u32 kPerChunk = kChunkBytes / sizeof(T);
  const bool transposes = r.element_stride != 1;
  const u32 block_chunks = transposes ? 8 : 32;
  const u32 block_lines = transposes ? 32 : 8;
  const u32 chunks = divide_up(r.length, kPerChunk);
  const u32 across = divide_up(chunks, block_chunks);
  const u32 down = divide_up(r.lines, block_lines);

  const u32 lane = thread_index() % 32;
  const u32 group = thread_index() / 32;
  const u32 chunk = block_index() % across * block_chunks + (transposes ? group : lane);
  const u32 line = block_index() / across % down * block_lines + (transposes ? lane : group);
  const i64 batch = block_index() / across / down;
  if (chunk >= chunks || line >= r.lines) return;

  const T* source = static_cast<const T*>(r.source) + batch * r.batch_stride + line * r.line_stride;
  Pack<T, kPerChunk> values;
  GS_UNROLL
  for (u32 i = 0; i < kPerChunk; ++i) {
    const u32 position = chunk * kPerChunk + i;
    values.at[i] = position < r.length ? source[position * r.element_stride] : T{};
  }
  Chunk* target = static_cast<Chunk*>(r.target);
  target[(batch * r.lines + line) * r.target_chunks + chunk] = bit_cast<Chunk>(values);
}

GS_DEVICE void repack(const RepackArguments& r) {
  await_earlier_kernels();
  switch (r.element_bytes) {
    case 1:
      return repack_elements<u8>(r);
    case 2:
      return repack_elements<u16>(r);
    case 4:
      return repack_elements<u32>(r);
    default:
      return repack_elements<u64>(r);
  }
}

}  // namespace gs
