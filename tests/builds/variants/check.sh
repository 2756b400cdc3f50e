#!/usr/bin/env bash
# Usage: check.sh PROGRAM
# Runs the program here, and as older processors in QEMU, which stops at an instruction that they lack.
set -euo pipefail
expect() {
  found=$("${@:2}" 2>/dev/null)
  [[ $found == "$1 48" ]] || { echo "Expected \"$1 48\" of ${*:2}, but got \"$found\""; exit 1; }
}
has() { grep -qw "$1" /proc/cpuinfo; }

here=base
if has avx2 && has fma; then here=avx2_fma; fi
if has avx512vl && has avx512bw && has avx512dq; then here=avx512; fi
if has avx512_vnni; then here=avx512_vnni; fi
expect $here "$1"

command -v qemu-x86_64 >/dev/null || { echo "SKIPPED: older processors need qemu-x86_64"; exit 77; }
expect base qemu-x86_64 -cpu Opteron_G1 "$1"
expect base qemu-x86_64 -cpu SandyBridge "$1"
expect avx2_fma qemu-x86_64 -cpu Haswell "$1"
