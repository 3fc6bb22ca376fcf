// The thin layer over each family of matrix instructions.
//
// `Mma<T>` multiplies a fragment of kM rows of A by one of kN columns of B. Both lie in shared
// memory as lines along K, and a lane reads whole chunks of them:
//
//   kLines        lines that a lane reads of each fragment: line_a(lane, i) and line_b(lane, i)
//   kLaneGroups   lanes of different k_group(lane) read different chunks of a line
//   kChunks       chunks that a lane reads of each line
//   kValues       sums that a lane holds: sum v belongs to row(lane, v) and column(lane, v)
//   kParts        instructions that those chunks feed: multiply(sums, a, b, part) issues one
//   swizzle       spreads the lines that are read together over the banks of shared memory
//
// A sum over K does not depend on the order of K, so a chunk may feed any positions of an
// instruction, or of several, as long as A and B agree. That is what allows 128-bit reads.
#pragma once

#if defined(GS_NVIDIA)
#include "mma/nvidia.h"
#elif defined(GS_CDNA)
#include "mma/cdna.h"
#else
#include "mma/rdna.h"
#endif
