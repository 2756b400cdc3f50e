# Toolchain file for a Cortex-M55 with Helium, in the tightly coupled memory of the MPS3 AN547 board.
set(PROCESSOR_FLAGS -mcpu=cortex-m55 -mthumb -mfloat-abi=hard)
set(MEMORY_FLAGS -Wl,--defsym=memory_bytes=512K)
set(QEMU_MACHINE mps3-an547)
include("${CMAKE_CURRENT_LIST_DIR}/board/toolchain.cmake")
