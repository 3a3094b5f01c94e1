# SPDX-License-Identifier: MIT
# shellcheck disable=SC2154 # run sets build and kernel
# `make clean` knows all that this kernel's Kbuild leaves beside the module's sources.

in_guest() {
	:
}

# In the directory where the guest's module was built, each source is a symbolic link.
check_only_the_sources_are_left() {
	rm -rf kmod
	flock "$build/kernel/$kernel/lock" cp -a "$build/kernel/$kernel/kmod" .
	[[ -f kmod/rtmon.ko ]]
	find kmod -type l | sort > sources
	make_clean .
	find kmod ! -type d | sort | diff sources -
}
