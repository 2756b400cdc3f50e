# What the toolchain files share: no operating system, and nothing linked that is not used.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_EXECUTABLE_SUFFIX_CXX .elf)

string(JOIN " " CMAKE_CXX_FLAGS_INIT ${PROCESSOR_FLAGS}
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-math-errno
  -ffunction-sections -fdata-sections)
string(JOIN " " CMAKE_EXE_LINKER_FLAGS_INIT ${MEMORY_FLAGS}
  -nostartfiles -Wl,--gc-sections --specs=nano.specs)
