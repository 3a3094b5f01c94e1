# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# libfrs as a library.  What it schedules is tested in guests.

test_libfrs_exports_its_header_and_no_more() {
	grep -oE '^(int |frs_t \*)frs_[a-z_]+' "$top/include/sys/frs.h" |
		sed 's/.*[ *]//' | sort > wanted
	nm -D --defined-only "$build/lib/libfrs.so" | awk '$2 != "A" { print $3 }' |
		sed 's/@@FRS_1$//' | sort | diff wanted -
	nm -g --defined-only "$build/lib/libfrs.a" | awk 'NF == 3 && $3 !~ /^rtmon_/ { print $3 }' |
		sort | diff wanted -
	readelf -d "$build/lib/libfrs.so" > dynamic
	contains dynamic 'SONAME.*\[libfrs\.so\.1\]'
}

test_a_program_links_with_lfrs_alone() {
	local how

	cat > program.c <<- END
		#include <errno.h>
		#include <sys/frs.h>
		int main(void) { return !(frs_yield() == -1 && errno == EINVAL); }
	END
	for how in -std=c99 -static; do
		cc $how -Wall -Wpedantic -Werror -I"$top/include" program.c -L"$build/lib" -lfrs
		LD_LIBRARY_PATH=$build/lib ./a.out
	done
}
