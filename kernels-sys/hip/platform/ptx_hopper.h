// Hopper's asynchronous instructions, one a function. Shared memory is named by 32-bit addresses.
// `emulator/ptx.h` has the same functions for the host.
#pragma once

#include "platform/ptx.h"

namespace gs {

GS_DEVICE u32 shared_address(const void* pointer) {
  u64 address;
  asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return static_cast<u32>(address);
}

template <int kRegisters>
GS_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}
template <int kRegisters>
GS_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

GS_DEVICE void mbarrier_init(u32 barrier, u32 arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}
GS_DEVICE void publish_mbarriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}
GS_DEVICE void mbarrier_arrive(u32 barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}
GS_DEVICE void mbarrier_arrive_in_block(u32 barrier, u32 rank) {
  asm volatile(
      "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
      "  mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(rank)
      : "memory");
}
GS_DEVICE void mbarrier_arrive_expecting(u32 barrier, u32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}
// Returns once the phase of this parity is complete.
GS_DEVICE void mbarrier_wait(u32 barrier, u32 parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "  @!done bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

GS_DEVICE void prefetch_tensor_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}
GS_DEVICE void tma_load(u32 target, const TensorMap& map, u32 x, u32 y, u32 z, u32 barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(target),
      "l"(&map), "r"(x), "r"(y), "r"(z), "r"(barrier)
      : "memory");
}
GS_DEVICE void tma_multicast(u32 target, const TensorMap& map, u32 x, u32 y, u32 z, u32 barrier,
                             u16 blocks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(target),
      "l"(&map), "r"(x), "r"(y), "r"(z), "r"(barrier), "h"(blocks)
      : "memory");
}
// Starts a store, as a group of its own.
GS_DEVICE void tma_store(const TensorMap& map, u32 x, u32 y, u32 z, u32 source) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(x), "r"(y), "r"(z), "r"(source)
      : "memory");
}
// Returns once all but this thread's latest stores have read their source.
template <int kLatest>
GS_DEVICE void await_tma_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kLatest) : "memory");
}
GS_DEVICE void publish_to_tma() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

GS_DEVICE void store_matrices(u32 row_address, const u32 (&pairs)[4]) {
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row_address),
      "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
      : "memory");
}

GS_DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
GS_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int kLatest>
GS_DEVICE void await_wgmma() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kLatest) : "memory");
}

// Keeps the compiler from moving a use of an accumulator across the waits above.
GS_DEVICE void pin(float& value) { asm volatile("" : "+f"(value)::"memory"); }
GS_DEVICE void pin(double& value) { asm volatile("" : "+d"(value)::"memory"); }
GS_DEVICE void pin(i32& value) { asm volatile("" : "+r"(value)::"memory"); }

// d = left * right (+ d), for 64 rows. The instruction lists every accumulator register, so its
// text and operands come from `src/kernel/instance.rs`.
template <class T, bool kLeftIsKMajor, bool kRightIsKMajor, u32 kValues>
GS_DEVICE void wgmma(AccumulatorOf<T> (&d)[kValues], u64 left, u64 right, u32 accumulate) {
#if defined(GS_WGMMA_TEXT)
  asm volatile(GS_WGMMA_TEXT : GS_WGMMA_SUMS(d) : "l"(left), "l"(right), "r"(accumulate));
#else
  static_assert(kValues == 0, "this kernel's type has no wgmma");
#endif
}

}  // namespace gs
