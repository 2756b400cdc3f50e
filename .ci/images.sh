# What .ci/firmware and .ci/firmware-int8 share. They set `build`, and end with `finish`.

source=$root/examples/firmware
flash_sections='text|rodata|ARM.exidx|data' ram_sections='data|bss'

# configure FOLDER PROCESSOR. All processors share the host's half.
configure() {
  cmake -S "$source" -B "$1" -G Ninja --toolchain "$source/cortex-$2.cmake" --log-level=WARNING \
    -DFIRMWARE_BUDGETS=ON -DFIRMWARE_HOST_BUILD="$build/host" >/dev/null
}

# emulate IMAGE [MACHINE]
emulate() { timeout 120 "$source/board/emulate" "$@"; }

# section_bytes IMAGE PATTERN: the size of the sections whose names match.
section_bytes() {
  arm-none-eabi-size -A "$1" | awk -v names="^[.]($2)\$" '$1 ~ names { n += $2 } END { print n + 0 }'
}

failures=0
finish() { exit $((failures > 0)); }

# at_most WHAT VALUE LIMIT
at_most() {
  if (($2 > $3)); then
    echo "FAILED: $1: $2, but the limit is $3"
    failures=$((failures + 1))
  fi
}

# has_no WHAT PATTERN TEXT
has_no() {
  local found
  found=$(grep -E "$2" <<<"$3" || true)
  at_most "$1 $found" "$(grep -c . <<<"$found" || true)" 0
}

# The heap, exceptions, RTTI, guards of local statics, static constructors and iostream.
has_no_runtime() {
  has_no "$1, unwanted symbols" \
    'malloc|_sbrk|operator (new|delete)|__cxa_|_Unwind_|typeinfo|_GLOBAL__sub_I|ios_base' \
    "$(arm-none-eabi-nm -C "$1")"
}
