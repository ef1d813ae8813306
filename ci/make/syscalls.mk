# make syscall-table   generates arch/syscall_table.inc again, from every target's kernel headers

.PHONY: syscall-table
syscall-table: | $(BUILD)/prepared
	ci/syscall-table.sh >$(BUILD)/syscall_table.inc
	mv $(BUILD)/syscall_table.inc arch
