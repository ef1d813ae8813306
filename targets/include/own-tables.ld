/* For own-tables.h, which chooses these addresses and writes both tables. */
ENTRY(_start)

PHDRS {
    code PT_LOAD FILEHDR PHDRS FLAGS(5);
    data PT_LOAD FLAGS(6);
    search PT_GNU_EH_FRAME FLAGS(4);
    stack PT_GNU_STACK FLAGS(6);
}

SECTIONS {
    .text early_address : { *(.early) } :code
    .eh_frame_hdr header_address : { *(.own_header) } :code :search
    .eh_frame tables_address : { *(.own_tables) } :code
    .text.late late_address : { *(.late) *(.text .text.*) } :code
    . = ALIGN(0x10000);
    .opd : { *(.opd) } :data
    .got : ALIGN(256) { *(.got .toc) }
    .data : { *(.data .bss) LONG(0) }
    /DISCARD/ : { *(.eh_frame .note.*) }
}
