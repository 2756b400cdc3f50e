#!/usr/bin/env bash
# Usage: mixed_simd.sh COMPILER [FLAGS...]
# The linker keeps one copy of each inline function. So no function that both a plain file and an AVX2
# file define may hold AVX instructions. -O0 leaves the most functions out of line.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
source_file=$(dirname "$0")/mixed_simd.cpp

"$@" -std=c++20 -O0 -c "$source_file" -o "$work/plain.o"
"$@" -std=c++20 -O0 -mavx2 -c "$source_file" -o "$work/avx2.o"

nm --defined-only "$work/plain.o" | awk '$2 == "W" { print $3 }' | sort -u > "$work/plain"
objdump -d --no-show-raw-insn "$work/avx2.o" |
  awk '/^[0-9a-f]+ <.*>:$/ { name = substr($2, 2, length($2) - 3) } $2 ~ /^v/ { print name }' |
  sort -u > "$work/avx2"
[[ -s $work/plain && -s $work/avx2 ]]

shared=$(comm -12 "$work/plain" "$work/avx2" | c++filt)
if [[ -n $shared ]]; then
  printf 'A plain file could run the AVX copy of:\n%s\n' "$shared"
  exit 1
fi

# A function that takes a Model has another name in each file, so passing one fails to link.
name_in() { nm --defined-only "$1" | awk '$2 == "T" && $3 ~ /predict/ { print $3 }'; }
[[ $(name_in "$work/plain.o") != "$(name_in "$work/avx2.o")" ]]
