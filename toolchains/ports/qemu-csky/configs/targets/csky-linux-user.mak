TARGET_ARCH=csky
TARGET_XML_FILES=gdb-xml/csky-core.xml
# Linux's generic table, of which QEMU already has a copy.
TARGET_SYSTBL=../openrisc/syscall.tbl
TARGET_SYSTBL_ABI=common,32,csky,time32,stat64,rlimit
TARGET_LONG_BITS=32
