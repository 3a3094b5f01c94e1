# SPDX-License-Identifier: MIT
# A recording's start and end hold up a real-time thread for 100 us at most.

machine='-i -c 1 -q "-m 2G"'
programs=cyclictest

# measure NAME COMMAND...: keeps cyclictest's worst latency meanwhile in NAME.us.
measure() {
	local loop

	# A stall shows as up to one interval shorter than it is.
	cyclictest -q -p 90 -i 25 > "$1.cyclictest" &
	loop=$!
	sleep 0.02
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
	kill $crowd
}

is_brief() {
	(($(< "$1.us") <= 100)) || fail "$(< "$1.cyclictest")"
}

check_the_default_classes() {
	is_brief default
}

check_large_buffers() {
	is_brief large
}

check_kill_9() {
	is_brief killed
}

check_every_class() {
	is_brief all
}

check_thousands_of_threads() {
	is_brief crowd
	rtview convert crowd.rtm -o crowd.txt
	(($(grep -c 'comm=.\?crowd' crowd.txt) >= 3001))
}
