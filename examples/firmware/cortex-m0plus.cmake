# Toolchain file for a Cortex-M0+. QEMU's only such board has 16 KB of RAM, so the images run on the
# Cortex-M3 of the MPS2 AN385, which has all of its instructions.
set(PROCESSOR_FLAGS -mcpu=cortex-m0plus -mthumb -mfloat-abi=soft)
set(QEMU_MACHINE mps2-an385)
include("${CMAKE_CURRENT_LIST_DIR}/board/toolchain.cmake")
