# make frame-pointers   rebuilds glibc, libgcc and three programs with frame pointers and without,
#                       and writes results/frame-pointers.md; ARCH= measures only those again
.PHONY: frame-pointers
frame-pointers: all $(BUILD)/tests/tools/describe-arch $(BUILD)/prepared-tests
	@tests/frame-pointers/compare.sh $(BUILD) '$(PUBLISHED)' $(call option,ARCH)
