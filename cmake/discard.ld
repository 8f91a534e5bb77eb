/* Added to the linker's own script for jobglot-run: musl's unwind tables are of no use to it. */
SECTIONS { /DISCARD/ : { *(.eh_frame) *(.comment) } } INSERT AFTER .text;
