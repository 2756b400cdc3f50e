#!/usr/bin/env bash
# Checks the list in support/macros/ against real headers, whose packages .ci/run installs.
# Each of their macros is defined as a marker, and no marker may come out of the preprocessor.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

includes() { printf '#include <%s>\n' "$@"; }
flags=(-std=c++20 -Iinclude -Itests -mavx2 -mfma -DXTENSOR_USE_XSIMD)
includes tautnn/{core,tautnn,compiled_once}.hpp io/samples/nested_v1.hpp >"$work/ours"
if toolkit=$(tools/cuda-toolkit); then
  flags+=(-isystem "$toolkit/include" -isystem "$toolkit/include/cccl")
  # nvcc preprocesses with g++ too, and these macros.
  nvcc -E -Xcompiler=-dM -x cu /dev/null | grep -E '^#define __(NVCC__|CUDACC__|CUDACC_VER_M)' >>"$work/ours"
  includes tautnn/cuda.hpp >>"$work/ours"
fi

# macros COMPILER... prints the macros of the source on its input, with "(" after those that take
# arguments. Names that start with an underscore belong to the compiler.
macros() { "$@" -dM -E -x c++ - | sed -nE 's/^#define ([A-Za-z]\w*\(?).*/\1/p' | sort -u; }

# beyond_c HEADER COMPILER... prints the macros that a header adds to those of the C library.
beyond_c() {
  comm -23 <(includes "$1" | macros "${@:2}") \
    <(includes {ctype,errno,limits,math,stdbool,stdint,stdio,stdlib,string}.h | macros "${@:2}")
}

# expect_none MESSAGE fails if there are names on its input.
expect_none() {
  local names
  names=$(sort -u | xargs)
  [[ -z $names ]] || { echo "$1: $names" && return 1; }
}

hidden=$(sed -n 's/^#undef //p' include/tautnn/support/macros/hide.hpp | sort)
comm -3 <(echo "$hidden") <(grep -oP 'each\(\K\w+' include/tautnn/support/macros/names.hpp | sort) |
  expect_none "In only one of names.hpp and hide.hpp"

# With nothing hidden or restored, the macros at the end are those that our own includes define.
mkdir -p "$work/unrestored/tautnn/support/macros"
touch "$work/unrestored/tautnn/support/macros/"{hide,restore}.hpp
macros g++ -I"$work/unrestored" "${flags[@]}" <"$work/ours" | tr -d '(' >"$work/own"
comm -12 <(echo "$hidden") <(sort "$work/own") | expect_none "Defined by a header that we include"

arduino=/usr/share/arduino/hardware/arduino/avr
{
  beyond_c windows.h x86_64-w64-mingw32-g++-posix
  beyond_c Arduino.h avr-g++ -mmcu=atmega2560 -DF_CPU=16000000 -I$arduino/{cores/arduino,variants/mega}
  beyond_c QtCore/QObject g++ -fPIC -I"/usr/include/$(g++ -print-multiarch)/qt5"
  for header in complex.h termios.h X11/Xutil.h; do beyond_c $header g++; done
  # Debian has no vendor's headers. Any name in capitals stands in for their registers.
  includes tautnn/tautnn.hpp | g++ "${flags[@]}" -E -x c++ - |
    awk '/^# [0-9]+ "/ { keep = $3 ~ /tautnn|xtensor|xtl|xsimd|xflens|nlohmann/; next } keep' |
    sed -E 's/"([^"\\]|\\.)*"//g' | grep -owE '[A-Z][A-Z0-9]*' | grep -vxE 'FILE|CBLAS'
  echo "$hidden"
} | awk -F'(' 'NR == FNR { own[$1]; next } !($1 in own) && !seen[$1]++' "$work/own" - |
  sed -E 's/^(\w+)\($/#define \1(...) CLASH_\1/; s/^\w+$/#define & CLASH_&/' >"$work/theirs.hpp"

# preprocess < SOURCE prints the names of the macros that the source used.
preprocess() { g++ "${flags[@]}" -E -P -x c++ - | tr -cs '[:alnum:]_' '\n' | sed -n 's/^CLASH_//p' | sort -u; }

includes "$work/theirs.hpp" | cat - "$work/ours" >"$work/program"
preprocess <"$work/program" | expect_none "Add to names.hpp and hide.hpp"
cut -d' ' -f2 "$work/theirs.hpp" >"$work/uses"
cat "$work/program" "$work/uses" | preprocess >"$work/intact"
tr -d '(.)' <"$work/uses" | sort | comm -23 - "$work/intact" | expect_none "Lost after our headers"
echo "None of $(wc -l <"$work/uses") macros reaches our code, and all are intact after it"
