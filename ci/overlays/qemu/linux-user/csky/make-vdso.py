# SPDX-License-Identifier: GPL-2.0-or-later
"""Write the C-SKY vDSO, as input for gen-vdso.

Other targets check in an image made with a cross toolchain.  This one has so
little code that it is assembled and linked here.

The symbols, their version, the trampoline and its CFI are those of Linux's
arch/csky/kernel/vdso.  The time functions only make their system calls.
"""

import struct
import sys
from collections import namedtuple

SONAME = 'linux-vdso.so.1'
VERSION = 'LINUX_5.10'
LINUX_VERSION_CODE = 0x060c00
TEXT_ADDRESS = 0x800

NR_RT_SIGRETURN = 139
TIME_CALLS = {
    '__vdso_clock_gettime': 113,
    '__vdso_clock_gettime64': 403,
    '__vdso_gettimeofday': 169,
    '__vdso_clock_getres': 114,
}

SYSCALL_REG, SCRATCH_REG, SP, LR = 7, 12, 14, 15

EM_CSKY, EF_ABIV2_CK810, ET_DYN = 252, 0x21000008, 3
EHDR_SIZE, PHDR_SIZE, SHDR_SIZE, SYM_SIZE, PHDR_COUNT = 52, 32, 40, 16, 4
PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_EH_FRAME = 1, 2, 4, 0x6474e550
PF_R, PF_RWX = 4, 7
SHT_PROGBITS, SHT_STRTAB, SHT_HASH, SHT_DYNAMIC, SHT_NOTE = 1, 3, 5, 6, 7
SHT_DYNSYM, SHT_VERDEF, SHT_VERSYM = 11, 0x6ffffffd, 0x6fffffff
SHF_ALLOC, SHF_EXECINSTR = 2, 4
DT_NULL, DT_HASH, DT_STRTAB, DT_SYMTAB = 0, 4, 5, 6
DT_STRSZ, DT_SYMENT, DT_SONAME = 10, 11, 14
DT_VERSYM, DT_VERDEF, DT_VERDEFNUM = 0x6ffffff0, 0x6ffffffc, 0x6ffffffd
GLOBAL_FUNCTION, VER_FLG_BASE = 0x12, 1

CFA_REGISTER, CFA_DEF_CFA_REGISTER = 0x09, 0x0d
CFA_ADVANCE_LOC, CFA_RESTORE = 0x40, 0xc0
PE_UDATA4, PE_PCREL_SDATA4, PE_DATAREL_SDATA4 = 0x03, 0x1b, 0x3b

Function = namedtuple('Function', 'name code augmentation cfi')
Section = namedtuple('Section', 'name type data link info entsize',
                     defaults=(None, 0, 0))


def halfwords(*values):
    return struct.pack(f'<{len(values)}H', *values)


def words(*values):
    return b''.join(struct.pack('<I', v & 0xffffffff) for v in values)


def padded(data):
    return data + bytes(-len(data) % 4)


def mov(dest, source):
    return halfwords(0x6c03 | dest << 6 | source << 2)


def syscall(number):
    """movi r7, number; trap 0.  Unwinders look for this long form of movi."""
    return halfwords(0xea00 | SYSCALL_REG, number, 0xc000, 0x2020)


def time_function(name, number):
    """r7 belongs to the caller, so it waits in a scratch register."""
    save = mov(SCRATCH_REG, SYSCALL_REG)
    call = syscall(number) + mov(SYSCALL_REG, SCRATCH_REG)
    rts = halfwords(0x7800 | LR << 2)
    cfi = bytes([CFA_ADVANCE_LOC | len(save) // 2,
                 CFA_REGISTER, SYSCALL_REG, SCRATCH_REG,
                 CFA_ADVANCE_LOC | len(call) // 2,
                 CFA_RESTORE | SYSCALL_REG])
    return Function(name, save + call + rts, b'zR', cfi)


# The trampoline's FDE has no rules.  It comes first, so that no FDE covers the
# byte before it: that is what sends libgcc to its own signal frame reader.
FUNCTIONS = [Function('__vdso_rt_sigreturn', syscall(NR_RT_SIGRETURN),
                      b'zRS', b'')]
FUNCTIONS += [time_function(*call) for call in TIME_CALLS.items()]


def placed_functions():
    address = TEXT_ADDRESS
    for function in FUNCTIONS:
        yield address, function
        address += len(function.code)


class StringTable:
    def __init__(self, strings):
        self.data = b'\0' + b''.join(s.encode() + b'\0' for s in strings)

    def __getitem__(self, string):
        return self.data.index(b'\0' + string.encode() + b'\0') + 1


def elf_hash(name):
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xf0)) & 0x0fffffff
    return value


def cfi_record(body):
    return words(len(padded(body))) + padded(body)


def eh_frame(base):
    """Return the section, and the address of each function and its FDE."""
    data, cies, index = b'', {}, []
    for address, function in placed_functions():
        if function.augmentation not in cies:
            cies[function.augmentation] = len(data)
            # As gas writes it: code in halfwords, data in words downward.
            data += cfi_record(words(0) + b'\1' + function.augmentation +
                               bytes([0, 2, -4 & 0x7f, LR, 1, PE_PCREL_SDATA4,
                                      CFA_DEF_CFA_REGISTER, SP]))
        fde = len(data)
        index.append((address, base + fde))
        data += cfi_record(words(fde + 4 - cies[function.augmentation],
                                 address - (base + fde + 8),
                                 len(function.code)) + b'\0' + function.cfi)
    return data + words(0), index


def eh_frame_hdr(base, frame_base, index):
    return (bytes([1, PE_PCREL_SDATA4, PE_UDATA4, PE_DATAREL_SDATA4]) +
            words(frame_base - (base + 4), len(index)) +
            b''.join(words(pc - base, fde - base) for pc, fde in index))


def version_definition(number, name, strings, last):
    size, aux_size = 20, 8
    return (halfwords(1, VER_FLG_BASE if name == SONAME else 0, number, 1) +
            words(elf_hash(name), size, 0 if last else size + aux_size) +
            words(strings[name], 0))


SECTION_NAMES = ['.hash', '.dynsym', '.dynstr', '.gnu.version',
                 '.gnu.version_d', '.note', '.dynamic', '.eh_frame_hdr',
                 '.eh_frame', '.text', '.shstrtab']


def section_number(name):
    return SECTION_NAMES.index(name) + 1 if name else 0


def make_sections(at):
    """at maps each section's name to its address.  No size depends on it."""
    count = len(FUNCTIONS)
    strings = StringTable([SONAME, VERSION] + [f.name for f in FUNCTIONS])
    symbols = bytes(SYM_SIZE) + b''.join(
        words(strings[f.name], address, len(f.code)) +
        halfwords(GLOBAL_FUNCTION, section_number('.text'))
        for address, f in placed_functions())
    # One bucket, whose chain runs from the last symbol down to the first.
    hashes = words(1, count + 1, count, 0, *range(count))
    versions = (version_definition(1, SONAME, strings, last=False) +
                version_definition(2, VERSION, strings, last=True))
    note = words(6, 4, 0) + padded(b'Linux\0') + words(LINUX_VERSION_CODE)
    dynamic = words(DT_SONAME, strings[SONAME], DT_HASH, at['.hash'],
                    DT_STRTAB, at['.dynstr'], DT_STRSZ, len(strings.data),
                    DT_SYMTAB, at['.dynsym'], DT_SYMENT, SYM_SIZE,
                    DT_VERDEF, at['.gnu.version_d'], DT_VERDEFNUM, 2,
                    DT_VERSYM, at['.gnu.version'], DT_NULL, 0)
    frames, index = eh_frame(at['.eh_frame'])
    return [
        Section('.hash', SHT_HASH, hashes, '.dynsym', entsize=4),
        Section('.dynsym', SHT_DYNSYM, symbols, '.dynstr', 1, SYM_SIZE),
        Section('.dynstr', SHT_STRTAB, strings.data),
        Section('.gnu.version', SHT_VERSYM, halfwords(0, *[2] * count),
                '.dynsym', entsize=2),
        Section('.gnu.version_d', SHT_VERDEF, versions, '.dynstr', 2),
        Section('.note', SHT_NOTE, note),
        Section('.dynamic', SHT_DYNAMIC, dynamic, '.dynstr', entsize=8),
        Section('.eh_frame_hdr', SHT_PROGBITS,
                eh_frame_hdr(at['.eh_frame_hdr'], at['.eh_frame'], index)),
        Section('.eh_frame', SHT_PROGBITS, frames),
        Section('.text', SHT_PROGBITS, b''.join(f.code for f in FUNCTIONS)),
        Section('.shstrtab', SHT_STRTAB, StringTable(SECTION_NAMES).data),
    ]


def lay_out():
    """Return each section's address, which is its offset too, and their end."""
    at, address = {}, EHDR_SIZE + PHDR_COUNT * PHDR_SIZE
    for section in make_sections(dict.fromkeys(SECTION_NAMES, 0)):
        if section.name == '.text':
            assert address <= TEXT_ADDRESS
            address = TEXT_ADDRESS
        at[section.name] = address
        address += len(padded(section.data))
    return at, address


def section_header(section, address):
    flags = {'.text': SHF_ALLOC | SHF_EXECINSTR,
             '.shstrtab': 0}.get(section.name, SHF_ALLOC)
    return words(StringTable(SECTION_NAMES)[section.name], section.type, flags,
                 address if flags else 0, address, len(section.data),
                 section_number(section.link), section.info, 4,
                 section.entsize)


def program_header(kind, address, size, flags=PF_R, align=4):
    return words(kind, address, address, address, size, size, flags, align)


def make_image():
    at, end = lay_out()
    sections = make_sections(at)
    size = {section.name: len(section.data) for section in sections}

    image = b'\x7fELF\1\1\1'.ljust(16, b'\0') + halfwords(ET_DYN, EM_CSKY)
    image += words(1, 0, EHDR_SIZE, end, EF_ABIV2_CK810)
    image += halfwords(EHDR_SIZE, PHDR_SIZE, PHDR_COUNT, SHDR_SIZE,
                       len(sections) + 1, section_number('.shstrtab'))
    # QEMU relocates the image in place, and then takes write access away.
    image += program_header(PT_LOAD, 0, end, PF_RWX, 0x1000)
    for kind, name in ((PT_DYNAMIC, '.dynamic'), (PT_NOTE, '.note'),
                       (PT_GNU_EH_FRAME, '.eh_frame_hdr')):
        image += program_header(kind, at[name], size[name])
    for section in sections:
        image = image.ljust(at[section.name], b'\0') + padded(section.data)
    return image + bytes(SHDR_SIZE) + b''.join(
        section_header(section, at[section.name]) for section in sections)


if __name__ == '__main__':
    with open(sys.argv[1], 'wb') as output:
        output.write(make_image())
