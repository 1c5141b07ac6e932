// A function that takes SME's matrix tiles refers to this routine, which old runtimes lack. It is
// called only if a caller has tiles of its own, and no program that includes this has.
#pragma once

#ifdef __ARM_FEATURE_SME
// NOLINTNEXTLINE
extern "C" __attribute__((weak)) void __arm_tpidr2_save() { __builtin_trap(); }
#endif
