# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# --between across threads.  tests/unit/loops/pairs.c has the rules of pairing.

# items BEGIN END [DROPPED]: each item goes from camera to planner in 2.5 ms.  The
# events are formats, which take the item's number.
# shellcheck disable=SC2059
items() {
	local i

	{
		echo 0 note task tid=10 pid=10 comm=camera state=sleeping
		echo 0 note task tid=20 pid=20 comm=planner state=sleeping
		echo 0 cpu0 context tid=0
		for ((i = 1; i <= 42; i++)); do
			((i > 40)) || printf "${i}ms user10.10 $1\n" "$i"
			((i < 3 || i - 2 == ${3:-0})) || printf "$i.5ms user20.20 $2\n" $((i - 2))
		done
		echo 43ms end
	} | mklog items.rtm
}

numbered_items() {
	items 'user id=1 qual=%d,0,0,0' 'user id=2 qual=%d,0,0,0' "$@"
}

test_between_pairs_marks_by_their_values() {
	items 'mark name=shot value=%d' 'mark name=planned value=%d'
	rtview why items.rtm --between shot,planned | tr -s '\n ' ' ' > said
	contains said '^planner 20: nothing unusual. The worst of its 40 cycles took 2.50 ms' \
		'shot to planned with the same first qualifier, and camera 10 began this one'
}

test_between_tells_of_a_dropped_item() {
	numbered_items 10
	rtview why items.rtm --between 1,2 --deadline 3ms | tr -s '\n ' ' ' > said
	contains said '^planner 20 took at least 33.0 ms at 0.010000 s.*never logged this item.s end' \
		'missed by 1 ' '1 never ended, though later ones did'
}

test_between_gates_a_consumer() {
	numbered_items
	exits 0 rtview gate items.rtm --between 1,2 --deadline 3ms
	exits 1 rtview gate items.rtm --between 1,2 --deadline 2ms
	numbered_items 10
	exits 1 rtview gate items.rtm --between 1,2 --deadline 1s
	equal "$(rtview cycles items.rtm --between 1,2 --deadline 3ms --json |
		jq -c '.threads | map([.tid, .cycles, .missed, .unknown, .causes[0].reason])')" \
		'[[20,40,1,1,"dropped_item"]]'
}

test_between_says_that_a_redacted_log_has_no_qualifiers() {
	numbered_items
	rtview convert items.rtm -o safe.rtm --redact
	rtview why safe.rtm --between 1,2 --deadline 3ms | tr -s '\n ' ' ' > said
	contains said 'cannot tell' 'a redacted log has no qualifiers'
}

test_between_refuses_qualifiers_that_never_match() {
	items 'user id=1 qual=%d,0,0,0' 'user id=2 qual=100%d,0,0,0'
	refuses 1 'same first qualifier' rtview why items.rtm --between 1,2
}
