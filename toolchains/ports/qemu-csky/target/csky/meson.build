# SPDX-License-Identifier: GPL-2.0-or-later

csky_ss = ss.source_set()
csky_ss.add(
  decodetree.process('insn16.decode',
                     extra_args: ['--static-decode=decode_insn16',
                                  '--insnwidth=16']),
  decodetree.process('insn32.decode',
                     extra_args: '--static-decode=decode_insn32'),
)
csky_ss.add(files(
  'cpu.c',
  'gdbstub.c',
  'op_helper.c',
  'translate.c',
  'unsupported.c',
))

target_arch += {'csky': csky_ss}
