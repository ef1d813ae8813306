/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Write the C-SKY vDSO to standard output, as input for gen-vdso.
 *
 * Other targets check in an image made with a cross toolchain.  This one has
 * so little code that it is assembled and linked here, in two passes: the
 * first finds where everything lies.  An offset in the file is an address too.
 *
 * The symbols, their version, the trampoline and its CFI are those of Linux
 * 6.12's arch/csky/kernel/vdso.  The time functions only make their system
 * calls.
 */

#include <assert.h>
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define ELF_FLAGS_ABIV2_CK810 0x21000008
#define TEXT_ADDRESS 0x800
#define LINUX_VERSION 0x060c00

enum {
    REG_SYSCALL = 7,
    REG_SCRATCH = 12,
    REG_SP = 14,
    REG_LR = 15,
};

enum {
    DW_CFA_register = 0x09,
    DW_CFA_def_cfa_register = 0x0d,
    DW_CFA_advance_loc = 0x40,
    DW_CFA_restore = 0xc0,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_pcrel_sdata4 = 0x1b,
    DW_EH_PE_datarel_sdata4 = 0x3b,
};

typedef struct Function {
    const char *name;
    uint16_t syscall;
    bool trampoline;
    uint32_t name_offset, start, end, fde;
} Function;

/*
 * The trampoline comes first, so that no FDE covers the byte before it: that
 * is what sends libgcc to its own reader of signal frames.
 */
static Function functions[] = {
    { "__vdso_rt_sigreturn", 139, true }, { "__vdso_clock_gettime", 113 },
    { "__vdso_clock_gettime64", 403 },    { "__vdso_gettimeofday", 169 },
    { "__vdso_clock_getres", 114 },
};

#define NUM_FUNCTIONS ARRAY_SIZE(functions)

/* The file's own name, and then the version of its symbols. */
static struct {
    const char *name;
    uint32_t name_offset;
} versions[] = { { "linux-vdso.so.1" }, { "LINUX_5.10" } };

enum {
    HASH = 1,
    DYNSYM,
    DYNSTR,
    VERSYM,
    VERDEF,
    NOTE,
    DYNAMIC,
    EH_FRAME_HDR,
    EH_FRAME,
    TEXT,
    SHSTRTAB,
    NUM_SECTIONS,
};

static struct {
    uint32_t name_offset, start, size;
} placed[NUM_SECTIONS];

static uint32_t section_headers;
static uint8_t image[4096];
static uint32_t here;

static void put(unsigned size, const uint32_t *values, size_t count)
{
    assert(here + size * count <= sizeof(image));
    for (size_t i = 0; i < count; i++) {
        for (unsigned byte = 0; byte < size; byte++) {
            image[here++] = values[i] >> 8 * byte;
        }
    }
}

#define PUT(size, ...)                     \
    put(size, (uint32_t[]){ __VA_ARGS__ }, \
        ARRAY_SIZE(((uint32_t[]){ __VA_ARGS__ })))
#define BYTES(...) PUT(1, __VA_ARGS__)
#define HALVES(...) PUT(2, __VA_ARGS__)
#define WORDS(...) PUT(4, __VA_ARGS__)

static void align(unsigned boundary)
{
    while (here % boundary) {
        BYTES(0);
    }
}

/* Returns the string's offset in the section. */
static uint32_t put_string(int section, const char *string)
{
    uint32_t offset = here - placed[section].start;

    do {
        BYTES(*string);
    } while (*string++);
    return offset;
}

/* One bucket, whose chain runs from the last symbol down to the first. */
static void put_hash(void)
{
    WORDS(1, NUM_FUNCTIONS + 1, NUM_FUNCTIONS, 0);
    for (size_t i = 0; i < NUM_FUNCTIONS; i++) {
        WORDS(i);
    }
}

static void put_dynsym(void)
{
    WORDS(0, 0, 0, 0);
    for (Function *f = functions; f < functions + NUM_FUNCTIONS; f++) {
        WORDS(f->name_offset, f->start, f->end - f->start);
        HALVES(ELF32_ST_INFO(STB_GLOBAL, STT_FUNC), TEXT);
    }
}

static void put_dynstr(void)
{
    BYTES(0);
    for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
        versions[i].name_offset = put_string(DYNSTR, versions[i].name);
    }
    for (Function *f = functions; f < functions + NUM_FUNCTIONS; f++) {
        f->name_offset = put_string(DYNSTR, f->name);
    }
}

static void put_versym(void)
{
    HALVES(0);
    for (size_t i = 0; i < NUM_FUNCTIONS; i++) {
        HALVES(ARRAY_SIZE(versions));
    }
}

static uint32_t elf_hash(const char *name)
{
    uint32_t hash = 0;

    while (*name) {
        hash = (hash << 4) + *name++;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void put_verdef(void)
{
    const uint32_t size = 20, aux_size = 8;

    for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
        bool base = i == 0;

        HALVES(1, base, i + 1, 1);
        WORDS(elf_hash(versions[i].name), size, base ? size + aux_size : 0);
        WORDS(versions[i].name_offset, 0);
    }
}

static void put_note(void)
{
    WORDS(sizeof("Linux"), 4, 0);
    put_string(NOTE, "Linux");
    align(4);
    WORDS(LINUX_VERSION);
}

static void put_dynamic(void)
{
    WORDS(DT_SONAME, versions[0].name_offset);
    WORDS(DT_HASH, placed[HASH].start);
    WORDS(DT_STRTAB, placed[DYNSTR].start, DT_STRSZ, placed[DYNSTR].size);
    WORDS(DT_SYMTAB, placed[DYNSYM].start, DT_SYMENT, sizeof(Elf32_Sym));
    WORDS(DT_VERDEF, placed[VERDEF].start, DT_VERDEFNUM, ARRAY_SIZE(versions));
    WORDS(DT_VERSYM, placed[VERSYM].start);
    WORDS(DT_NULL, 0);
}

static void put_eh_frame_hdr(void)
{
    uint32_t base = here;

    BYTES(1, DW_EH_PE_pcrel_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel_sdata4);
    WORDS(placed[EH_FRAME].start - here, NUM_FUNCTIONS);
    for (Function *f = functions; f < functions + NUM_FUNCTIONS; f++) {
        WORDS(f->start - base, f->fde - base);
    }
}

/* Pads a CIE or an FDE, and fills in its length. */
static void end_record(uint32_t start)
{
    uint32_t end;

    align(4);
    end = here;
    here = start;
    WORDS(end - start - 4);
    here = end;
}

/* As gas writes it: code counts in halfwords, and data in words downward. */
static uint32_t put_cie(const char *augmentation)
{
    uint32_t start = here;

    WORDS(0, 0);
    BYTES(1);
    put_string(EH_FRAME, augmentation);
    BYTES(2, -4 & 0x7f, REG_LR, 1, DW_EH_PE_pcrel_sdata4);
    BYTES(DW_CFA_def_cfa_register, REG_SP);
    end_record(start);
    return start;
}

/* The trampoline's FDE has no rules, since Linux's has none. */
static void put_eh_frame(void)
{
    uint32_t signal_cie = put_cie("zRS");
    uint32_t plain_cie = put_cie("zR");

    for (Function *f = functions; f < functions + NUM_FUNCTIONS; f++) {
        f->fde = here;
        WORDS(0);
        WORDS(here - (f->trampoline ? signal_cie : plain_cie));
        WORDS(f->start - here, f->end - f->start);
        BYTES(0);
        if (!f->trampoline) {
            /* After each of put_text()'s two moves. */
            BYTES(DW_CFA_advance_loc | 1, DW_CFA_register, REG_SYSCALL,
                  REG_SCRATCH);
            BYTES(DW_CFA_advance_loc | 5, DW_CFA_restore | REG_SYSCALL);
        }
        end_record(f->fde);
    }
    WORDS(0);
}

#define MOV(rz, rx) (0x6c03 | (rz) << 6 | (rx) << 2)
#define JMP(rx) (0x7800 | (rx) << 2)
/* movi r7, number; trap 0.  Unwinders look for this long form of movi. */
#define SYSCALL(number) 0xea00 | REG_SYSCALL, (number), 0xc000, 0x2020

static void put_text(void)
{
    for (Function *f = functions; f < functions + NUM_FUNCTIONS; f++) {
        f->start = here;
        if (f->trampoline) {
            HALVES(SYSCALL(f->syscall));
        } else {
            /* r7 belongs to the caller. */
            HALVES(MOV(REG_SCRATCH, REG_SYSCALL), SYSCALL(f->syscall),
                   MOV(REG_SYSCALL, REG_SCRATCH), JMP(REG_LR));
        }
        f->end = here;
    }
}

static void put_shstrtab(void);

static const struct {
    const char *name;
    void (*put)(void);
    uint32_t type, flags, link, info, entry_size;
} sections[NUM_SECTIONS] = {
    [HASH] = { ".hash", put_hash, SHT_HASH, SHF_ALLOC, DYNSYM, 0, 4 },
    [DYNSYM] = { ".dynsym", put_dynsym, SHT_DYNSYM, SHF_ALLOC, DYNSTR, 1,
                 sizeof(Elf32_Sym) },
    [DYNSTR] = { ".dynstr", put_dynstr, SHT_STRTAB, SHF_ALLOC },
    [VERSYM] = { ".gnu.version", put_versym, SHT_GNU_versym, SHF_ALLOC, DYNSYM,
                 0, 2 },
    [VERDEF] = { ".gnu.version_d", put_verdef, SHT_GNU_verdef, SHF_ALLOC,
                 DYNSTR, ARRAY_SIZE(versions) },
    [NOTE] = { ".note", put_note, SHT_NOTE, SHF_ALLOC },
    [DYNAMIC] = { ".dynamic", put_dynamic, SHT_DYNAMIC, SHF_ALLOC, DYNSTR, 0,
                  sizeof(Elf32_Dyn) },
    [EH_FRAME_HDR] = { ".eh_frame_hdr", put_eh_frame_hdr, SHT_PROGBITS,
                       SHF_ALLOC },
    [EH_FRAME] = { ".eh_frame", put_eh_frame, SHT_PROGBITS, SHF_ALLOC },
    [TEXT] = { ".text", put_text, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR },
    [SHSTRTAB] = { ".shstrtab", put_shstrtab, SHT_STRTAB },
};

static void put_shstrtab(void)
{
    BYTES(0);
    for (int i = 1; i < NUM_SECTIONS; i++) {
        placed[i].name_offset = put_string(SHSTRTAB, sections[i].name);
    }
}

static void put_segment(uint32_t type, int section)
{
    uint32_t start = placed[section].start, size = placed[section].size;

    WORDS(type, start, start, start, size, size, PF_R, 4);
}

static void put_headers(void)
{
    const uint32_t num_segments = 4;

    BYTES(ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
          EV_CURRENT);
    align(EI_NIDENT);
    HALVES(ET_DYN, EM_CSKY);
    WORDS(EV_CURRENT, 0, sizeof(Elf32_Ehdr), section_headers,
          ELF_FLAGS_ABIV2_CK810);
    HALVES(sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), num_segments,
           sizeof(Elf32_Shdr), NUM_SECTIONS, SHSTRTAB);

    /* QEMU relocates the image in place, and then takes write access away. */
    WORDS(PT_LOAD, 0, 0, 0, section_headers, section_headers,
          PF_R | PF_W | PF_X, sizeof(image));
    put_segment(PT_DYNAMIC, DYNAMIC);
    put_segment(PT_NOTE, NOTE);
    put_segment(PT_GNU_EH_FRAME, EH_FRAME_HDR);
}

static void put_image(void)
{
    here = 0;
    put_headers();
    for (int i = 1; i < NUM_SECTIONS; i++) {
        align(i == TEXT ? TEXT_ADDRESS : 4);
        placed[i].start = here;
        sections[i].put();
        placed[i].size = here - placed[i].start;
    }

    align(4);
    section_headers = here;
    for (int i = 0; i < NUM_SECTIONS; i++) {
        WORDS(placed[i].name_offset, sections[i].type, sections[i].flags,
              sections[i].flags ? placed[i].start : 0, placed[i].start,
              placed[i].size, sections[i].link, sections[i].info, i ? 4 : 0,
              sections[i].entry_size);
    }
}

int main(void)
{
    put_image();
    put_image();
    if (fwrite(image, here, 1, stdout) != 1 || fflush(stdout)) {
        perror("make-vdso");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
