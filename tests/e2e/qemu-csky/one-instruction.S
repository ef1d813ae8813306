/* Runs INSTRUCTION with each register holding 0x100 plus its number, and exits with status 0. */

    .text
    .global _start
_start:
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    movi r\n, 0x100 + \n
    .endr
    .global subject
subject:
    INSTRUCTION
    movi r0, 0
    movi r7, 94 /* exit_group */
    .global leave
leave:
    trap 0
