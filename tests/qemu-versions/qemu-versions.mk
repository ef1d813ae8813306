# make qemu-versions   holds the plugin under QEMU= against the pinned one, on riscv64 or ARCH=
.PHONY: qemu-versions
qemu-versions: all $(BUILD)/prepared-tests
	@tests/qemu-versions/compare.sh $(BUILD)/stepwind $(or $(call option,ARCH),riscv64) \
	    $(call option,QEMU)
