#!/usr/bin/env bash
# Usage: wrong_programs.sh CASE NVCC [FLAG...]
# Checks that nvcc gives an error for each comment "CASE: pattern" in wrong_programs.cu.
set -euo pipefail
here=$(dirname "$0")
errors=$("${@:2}" -std=c++20 --expt-relaxed-constexpr -isystem "$here/../../include" "-D$1" -ptx \
  "$here/wrong_programs.cu" -o /dev/null 2>&1 | grep error || true)
grep -oP "^// $1: \K.*" "$here/wrong_programs.cu" | while read -r expected; do
  grep -q "$expected" <<<"$errors" || { echo "No error says \"$expected\": $errors"; exit 1; }
done
