# SPDX-License-Identifier: GPL-2.0-or-later

csky_make_vdso = executable('make-vdso', 'make-vdso.c',
                            native: true, build_by_default: false)
csky_vdso_so = custom_target('csky-vdso.so', output: 'csky-vdso.so',
                             command: csky_make_vdso, capture: true)
csky_vdso_inc = gen_vdso.process(csky_vdso_so,
                                 extra_args: ['-r', '__vdso_rt_sigreturn'])

linux_user_ss.add(when: 'TARGET_CSKY', if_true: csky_vdso_inc)

syscall_nr_generators += {
  'csky': generator(sh,
                    arguments: [
                      meson.current_source_dir() / '../openrisc/syscallhdr.sh',
                      '@INPUT@', '@OUTPUT@', '@EXTRA_ARGS@'
                    ],
                    output: '@BASENAME@_nr.h')
}
