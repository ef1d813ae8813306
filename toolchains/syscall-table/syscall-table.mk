# make syscall-table   generates arch/syscall_table.inc again, from every target's kernel headers

.PHONY: syscall-table
syscall-table: | $(BUILD)/prepared
	toolchains/syscall-table/generate.sh >$(BUILD)/syscall_table.inc
	mv $(BUILD)/syscall_table.inc arch
