// One operand's tile in shared memory: a line of kDepth elements for each row of A or column of B.
#pragma once

#include "mma.h"

namespace gs {

template <class T, int kLineCount, int kDepth>
struct SharedTile {
  static constexpr u32 kLines = kLineCount;
  static constexpr u32 kLineBytes = kDepth * sizeof(T);
  static constexpr u32 kLineChunks = kLineBytes / kChunkBytes;
  static constexpr u32 kBytes = kLines * kLineBytes;
  static_assert(kLineChunks >= 2 && (kLineChunks & (kLineChunks - 1)) == 0);

  // The banks hold eight chunks side by side. Permuting each line's chunks puts the same chunk of
  // eight neighbouring lines in eight different places, with no padding.
  static GS_DEVICE u32 offset(u32 line, u32 chunk) {
    constexpr u32 kLinesSideBySide = kLineChunks < 8 ? 8 / kLineChunks : 1;
    const u32 key = Mma<T>::swizzle(line / kLinesSideBySide % (8 / kLinesSideBySide));
    return line * kLineBytes + (chunk ^ key % kLineChunks) * kChunkBytes;
  }
};

}  // namespace gs
