/* Arm's MPS2 board with the AN386 Cortex-M4 image, as QEMU emulates it. The AN385 and the MPS3
   AN547 have memory at the same addresses, and the toolchain file of the last says how little. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = DEFINED(memory_bytes) ? memory_bytes : 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = DEFINED(memory_bytes) ? memory_bytes : 4M
}

ENTRY(reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM)) /* The first vector is the top of the stack. */
    KEEP(*(.vectors))
    *(.text .text.*)
  } > FLASH
  .rodata : { *(.rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : { KEEP(*(.preinit_array .init_array .init_array.*)) } > FLASH

  .data : ALIGN(4) {
    data_begin = .;
    *(.data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss : ALIGN(4) {
    bss_begin = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM
}

ASSERT(SIZEOF(.init_array) == 0, "The start-up code runs no static constructors.")
