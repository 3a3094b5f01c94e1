# SPDX-License-Identifier: MIT
# The kernel's buffers never cost a program its life.

machine='-c 1 -q "-m 256M"'

available() {
	awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo
}

has_settled() {
	[[ -s $1.facts ]] || ! kill -0 "$2"
}

# take NAME MEGABYTES: leaves the program's pid in $program.
take() {
	hoard "$2" > "$1.facts" &
	program=$!
	await has_settled "$1" $program
}

# give_back NAME: a program that has lived until now dies of SIGTERM.
give_back() {
	kill $program || true
	attempt "$1" wait $program
}

in_guest() {
	local source free

	take before $(($(available) - 48))
	for source in module tracefs; do
		attempt $source rtmond --source $source -o /tmp/refused.rtm -b 64M -t 0.1
	done
	give_back before

	# There is room for the program, or for the rings.
	free=$(available)
	start first.cut -b 64M
	echo 1000 > "/proc/$recorder/oom_score_adj"
	take after $((free - 24))
	give_back after
	kill "$recorder" || true
	attempt recorder wait "$recorder"
}

check_buffers_that_do_not_fit_are_refused() {
	contains module.said 'smaller -b' '^status 1$'
	contains tracefs.said 'smaller -b' '^status 1$'
	contains before.said '^status 143$'
}

check_killing_rtmond_is_enough_to_free_its_rings() {
	contains recorder.said '^status 137$'
	contains after.said '^status 143$'
}
