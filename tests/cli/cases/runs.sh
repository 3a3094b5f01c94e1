# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# Several logs, or a folder of them, as one run.

# shellcheck source=tests/cli/loops.sh
. "$top/tests/cli/loops.sh"

# cut_into FROM-TO...: pieces of a run in which every 200th cycle misses.
cut_into() {
	local times

	loop_log whole.rtm 1000 {1,3,5,7,9}00=hog:600
	mkdir logs
	for times; do
		rtview convert whole.rtm --from "${times%-*}" --to "${times#*-}" -o "logs/$times.rtm"
	done
}

# sums_to VALUE LOG...: the cycles, misses and unknown cycles.
sums_to() {
	exits 0 rtview cycles --deadline 500us --json "${@:2}"
	json_is '.threads | map([.cycles, .missed, .unknown])' "[$1]"
}

# The second piece begins in the middle of a miss, of which neither has enough.
test_runs_join_logs_that_follow_each_other() {
	cut_into 0-0.5004 0.5004-1.1
	sums_to '[1000, 5, 0]' logs
	sums_to '[1000, 5, 0]' logs/0.5004-1.1.rtm logs/0-0.5004.rtm
	exits 0 rtview gate logs --thread servo --deadline 1ms
	exits 0 rtview why logs --json
	json_is '.threads[0].cycles' 1000
}

test_runs_count_each_cycle_once_where_logs_overlap() {
	cut_into 0-0.5004 0.0995-0.75 0.2-0.4 0.7003-1.1
	sums_to '[1000, 5, 0]' logs
	json_is '.threads[0].causes | map([.cycles, .every_ns])' '[[5, 2e8]]'
	json_is '.logs | map(.from_ns)' '[0, 995e5, 7003e5]'
	rtview cycles logs --csv | cut -d, -f1-5 > pieces
	rtview cycles whole.rtm --csv | cut -d, -f1-5 | diff - pieces
	sums_to '[1000, 5, 0]' whole.rtm whole.rtm
}

test_runs_do_not_vouch_for_the_time_between_logs() {
	cut_into 0-0.0505 0.1505-0.2505
	sums_to '[150, 0, 1]' logs
	exits 0 rtview cycles logs --deadline 500us
	contains out 'cannot tell' '^The 2 logs cover 15[01] ms, and leave out 100 ms between them.$'
	exits 1 rtview gate logs --thread servo --deadline 500us
	contains out '^FAIL: servo 10: .* it ran on between the logs'
}

test_runs_find_a_period_across_snapshots() {
	cut_into 0.0505-0.1505 0.2505-0.3505 0.4505-0.5505 0.6505-0.7505
	exits 0 rtview cycles logs/ --deadline 500us
	contains out '4  preempted .* at 0.049500 s of 0.0505-0.1505.rtm   every 200 ms$'
	sums_to '[200, 2, 1]' logs --from 0.15 --to 0.55
}

test_runs_match_threads_of_other_boots_by_name_and_priority() {
	loop_log a.rtm 100 50=hog:600
	boot=two tid=20 loop_log b.rtm 200 50=hog:700
	boot=three prio=40 loop_log c.rtm 300
	sums_to '[300, 2, 0], [300, 0, 0]' a.rtm b.rtm c.rtm
	json_is '.threads[0].response.max_at_ns - .logs[1].from_ns' 5e7
	exits 1 rtview gate a.rtm b.rtm --thread servo --deadline 500us
	contains out '^In b.rtm:$' '^servo 20 took 810 us at 0.050000 s'
}

# A board with no clock may start each boot alike.
test_runs_drop_no_log_for_its_times_alone() {
	loop_log a.rtm 200
	loop_log b.rtm 100 50=hog:600
	sums_to '[300, 1, 0]' a.rtm b.rtm
}

test_runs_take_what_a_folder_has() {
	cut_into 0-1.1
	echo 'What we changed.' > logs/notes.txt
	touch logs/.draft.rtm
	sums_to '[1000, 5, 0]' logs
	mkdir traces empty
	rtview convert whole.rtm -o traces/one.txt
	sums_to '[1000, 5, 0]' traces
	rtview convert whole.rtm -o whole.ctf
	sums_to '[1000, 5, 0]' whole.ctf --thread servo
	refuses 1 'empty is a folder with no log in it' rtview cycles empty
	echo 'Not a log.' > logs/bad.rtm
	refuses 1 'logs/bad.rtm is not an rtmon log' rtview cycles logs
}

test_runs_take_standard_input() {
	loop_log run.rtm 100 50=hog:600
	gzip < run.rtm | sums_to '[100, 1, 0]' -
}

# The second log begins after the miss's release, and the first ends before it is late.
test_runs_lose_no_miss_in_a_short_overlap() {
	cut_into 0.35-0.50006 0.50001-0.65
	exits 1 rtview gate logs --thread servo --deadline 500us
	rm -r logs whole.rtm
	cut_into 0.35-0.500003 0.499996-0.65
	exits 1 rtview gate logs --thread servo --deadline 500us
}

test_runs_doubt_a_thread_that_has_no_cycle_in_a_later_log() {
	extra='2000ms end' loop_log whole.rtm 200
	rtview convert whole.rtm --to 0.1005 -o a.rtm
	rtview convert whole.rtm --from 1 -o b.rtm
	sums_to '[100, 0, 0]' a.rtm
	sums_to '[100, 0, 1]' a.rtm b.rtm
}
