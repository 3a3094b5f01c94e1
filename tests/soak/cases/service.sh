# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh and common.sh set these
# 100 million events and 10,000 short programs, through a stream and a ring.

# shellcheck source=/dev/null
. "$top/tests/service/cases/common.sh"

# The private memory in KiB, and the descriptors, of the service and all its parts.
footprint() {
	local pid memory=0 descriptors=0 open

	for pid in "$service" $(sessions) "${recorder[@]}"; do
		memory=$((memory + $(awk '/^RssAnon/ { print $2 }' "/proc/$pid/status")))
		open=("/proc/$pid/fd"/*)
		descriptors=$((descriptors + ${#open[@]}))
	done
	echo "$memory $descriptors"
}

# rounds COUNT: prints the least memory after any of them, and the last descriptors.
rounds() {
	local round

	for ((round = 0; round < $1; round++)); do
		steps short-programs=1000 log=9998000 > /dev/null
		await holds_no_pool
		footprint
	done | sort -n | head -1
}

test_memory_and_descriptors_stay_flat() {
	local early late counts

	serve
	attach stream -f /dev/null
	attach ring --ring 4M
	rounds 1 > /dev/null
	read -ra early <<< "$(rounds 3)"
	rounds 3 > /dev/null
	read -ra late <<< "$(rounds 3)"
	echo "KiB and descriptors: ${early[*]} early, ${late[*]} late"
	equal "${late[1]}" "${early[1]}"
	((late[0] < early[0] + 8192))

	stop ring
	kill -TERM "${recorder[stream]}"
	wait "${recorder[stream]}"
	read -ra counts < <(sed -En 's/,//g; s/none/0/; s/.*: ([0-9]+) events in .* s ([0-9]+) dropped.*/\1 \2/p' stream.txt)
	# The rest are rtmond's own events.
	((counts[0] + counts[1] >= 100000000 && counts[0] + counts[1] < 100100000))
}
