# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top, build, kernel, kernels, suite and SKIPPED
# What a case's checks call, on the host, in the directory that the guest left.

PATH=$build/bin:$PATH

fail() {
	printf '%s\n' "$@" "(in $PWD)"
	return 1
}

# skip REASON: ends a check that cannot apply to this kernel.
skip() {
	echo "$1"
	exit "$SKIPPED"
}

is_x86() {
	[[ $(architecture_of "$kernel") == amd64 ]]
}

# x86_only WHAT
x86_only() {
	is_x86 || skip "only x86 has $1"
}

# needs_kernels KERNEL...: an earlier run's files may be stale, so they do not count.
needs_kernels() {
	local needed

	for needed; do
		[[ " ${kernels[*]} " == *" $needed "* ]] || skip "it needs a run on $*"
	done
}

# query NAME FILTER [JQ-OPTION...]: runs jq, with log.jq, on the events of NAME.rtm.
query() {
	if [[ ! -e $1.json ]]; then
		rtview dump --json "$1.rtm" > "$1.part"
		mv "$1.part" "$1.json"
	fi
	touch "$1.facts"
	jq -cs --slurpfile facts "$1.facts" "${@:3}" "$(< "$suite/log.jq") $2" "$1.json"
}

# expect NAME FILTER VALUE [FILTER VALUE]...: each pair gives the same in a query.
expect() {
	local name=$1 program=empty texts=() differences

	shift
	while (($#)); do
		program+=", differs($1; $2; \$ARGS.named.text$#)"
		texts+=(--arg "text$#" "$1")
		shift 2
	done
	differences=$(query "$name" "$program" -r "${texts[@]}")
	[[ ! $differences ]] || fail "$name.rtm:" "$differences"
}

# contains FILE REGEX...: each matches some line.
contains() {
	local pattern

	for pattern in "${@:2}"; do
		grep -qE -- "$pattern" "$1" || fail "no /$pattern/ in $1:" "$(head -20 "$1")"
	done
}

# convert_as_nobody FILE SCRIPT: runs SCRIPT beside a copy of FILE, which is its $1, and
# keeps what it makes.  As root, trace-cmd and perf would mount tracefs on the host.
convert_as_nobody() {
	local place as_nobody=()

	((EUID != 0)) || as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	place=$(mktemp -d -p /tmp)
	install -m 644 "$1" "$place"
	((EUID != 0)) || chown 65534 "$place"
	env -C "$place" HOME="$place" "${as_nobody[@]}" sh -ec "$2" - "$1"
	rm "$place/$1"
	cp -r "$place"/* .
	rm -r "$place"
}

# A log that is meant to be cut short is named *.cut.rtm.
ran_cleanly() {
	local log

	[[ $(< status) == 0 ]] || fail "in_guest failed:" "$(tail -20 output)"
	for log in *.rtm; do
		[[ $log == *.cut.rtm ]] || rtview check "$log"
	done
}

# make_clean DIRECTORY: runs `make clean` there, where git finds no repository.
make_clean() {
	env -u MAKEFLAGS GIT_DIR=/nonexistent make -s -C "$1" -f "$top/Makefile" -I "$top" BUILD=build clean
}
