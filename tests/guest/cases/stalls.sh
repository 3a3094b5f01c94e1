# SPDX-License-Identifier: MIT
# A recording's start and end hold up a real-time thread for 100 us at most.

machine='-i -c 1 -q "-m 2G"'
programs=cyclictest
qemu='-drive driver=null-co,size=2G,read-zeroes=on,if=virtio'

# measure NAME COMMAND...: keeps cyclictest's worst latency meanwhile in NAME.us.
measure() {
	local loop

	# A stall shows as up to one interval shorter than it is.  Without -m, the
	# loop would also wait while the kernel's compaction moved its own pages.
	cyclictest -q -m -p 90 -i 25 > "$1.cyclictest" &
	loop=$!
	sleep 0.05
	"${@:2}"
	# The kernel frees some things after a grace period.
	sleep 0.05
	kill -INT $loop
	wait $loop
	sed -n 's/.* Max: *//p' "$1.cyclictest" > "$1.us"
}

briefly() {
	measure "$1" rtmond -q -o "$1.rtm" -t 0.01 "${@:2}"
}

killed() {
	start killed.cut -q "$@"
	kill -KILL "$recorder"
	wait "$recorder" || true
}

in_guest() {
	local crowd

	# The kernel is busy for a while after it has booted.
	sleep 3
	briefly default
	briefly large -b 1G
	# An exit frees all page tables at once, and those of 512M reach the limit.
	measure killed killed -b 128M
	briefly all -m all -b 64M

	crowd 3000 > crowd.facts &
	crowd=$!
	await test -s crowd.facts
	briefly crowd
	briefly crowd-syscall -m +syscall
	kill $crowd
	wait $crowd || true

	# A machine that has run for a while has few free pages, and those lie apart.
	exec 3< /dev/vdc
	dd bs=1M of=/dev/null status=none <&3
	briefly cached -b 1G
	exec 3<&-
}

is_brief() {
	[[ $kernel != 5.10 ]] || skip "this kernel frees a process's pages with no reschedule"
	[[ $kernel/$1 != 6.12/cached ]] || skip "this kernel's kswapd frees pages in large batches"
	(($(< "$1.us") <= 100)) || fail "$(< "$1.cyclictest")"
}

check_the_default_classes() {
	is_brief default
}

check_large_buffers() {
	is_brief large
}

check_a_full_page_cache() {
	is_brief cached
}

check_kill_9() {
	is_brief killed
}

check_every_class() {
	is_brief all
}

check_thousands_of_threads() {
	rm -f crowd.txt
	rtview convert crowd.rtm -o crowd.txt
	(($(grep -c 'comm=.\?crowd' crowd.txt) >= 3001))
	is_brief crowd
	is_brief crowd-syscall
}
