# Toolchain file for a Cortex-M4 with its floating-point unit, on the MPS2 AN386 board.
set(PROCESSOR_FLAGS -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16)
set(QEMU_MACHINE mps2-an386)
include("${CMAKE_CURRENT_LIST_DIR}/board/toolchain.cmake")
