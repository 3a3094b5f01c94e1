# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# rtview diff.  tests/unit/compare has its rule, and how it matches threads, causes and settings.

# shellcheck source=tests/cli/loops.sh
. "$top/tests/cli/loops.sh"

# changes CHANGE OLD NEW [OPTION]...: for the only thread, and the opposite the other way round.
changes() {
	local -A opposite=([better]=worse [worse]=better [same]=same)

	exits 0 rtview diff "$3" "$2" "${@:4}" --json
	json_is '.threads | map(.change)' "[\"${opposite[$1]}\"]"
	exits 0 rtview diff "${@:2}" --json
	json_is '.threads | map(.change)' "[\"$1\"]"
}

# threads_log LOG TID:NAME:PRIO:PERIOD_MS:WORK_US...: 200 ms of threads that keep out of each other's way.
threads_log() {
	awk -v threads="${*:2}" '
	function at(us, words) { printf "%dus cpu0 %s\n", us, words }
	BEGIN {
		print "0 note label label=1 kind=tick level=6 name=timer"
		print "0 note label label=2 kind=function name=hrtimer_wakeup"
		for (i = count = split(threads, list, " "); i; i--) {
			split(list[i], t, ":")
			printf "0 note task tid=%d pid=%d comm=%s state=sleeping\n", t[1], t[1], t[2]
		}
		at(0, "context tid=0")
		for (n = 1; n <= 200; n++)
			for (i = 1; i <= count; i++) {
				split(list[i], t, ":")
				if (n % t[4])
					continue
				due = n * 1000 + (i - 1) * 300
				at(due + 1, "tick name=1")
				at(due + 2, "timer function=2 late_ns=2us")
				at(due + 3, "waking target=" t[1] " prio=" t[3] " by=hardirq")
				at(due + 4, "intrexit name=1")
				at(due + 10, "switch next=" t[1] " next_prio=" t[3] " prev_prio=121 next_policy=" (t[3] < 100 ? "fifo" : "other"))
				at(due + 10 + t[5], "switch next=0 next_prio=121 prev_prio=" t[3] " prev_state=sleeping")
			}
		print "200.99ms end"
	}' | mklog "$1"
}

# pairs_are VALUE OLD NEW [OPTION]...: the two tids and the change of each thread.
pairs_are() {
	exits 0 rtview diff "${@:2}" --json
	json_is '.threads | map([.old.tid, .new.tid, .change]) | sort' "$1"
}

test_diff_reads_a_priority_fix() {
	loop_log old.rtm 1000 {1..9}{00,50}=hog:600
	tid=77 prio=9 loop_log new.rtm 2000
	changes better old.rtm new.rtm --deadline 500us
	json_is '.threads[0] | [.comm, .old.tid, .new.tid, .old.missed, .new.missed, .cannot_tell, .mixed]' \
		'["servo", 10, 77, 18, 0, false, false]'
	json_is '.threads[0].causes | map([.fate, .cause, .old.culprit, .old.cycles, .new])' \
		'[["went", "preempted", "hog", 18, null]]'
	json_is '.threads[0].old' "$(rtview cycles old.rtm --deadline 500us --json | jq '.threads[0]')"
	exits 0 rtview diff old.rtm new.rtm --deadline 500us
	diff - out <<- 'END'
		servo 77 (was 10): better: misses 18 of 1,000 (1.8%) -> 0 of 2,000.

		servo 77 (was 10): 1,000 cycles of 1.00 ms -> 2,000 cycles of 1.00 ms
		  priority: FIFO 50 -> FIFO 91
		                   median        99%      99.9%    maximum
		  latency  old    10.0 us     610 us     610 us     610 us
		           new    10.0 us    10.0 us    10.0 us    10.0 us
		                              better     better     better
		  response old     110 us     710 us     710 us     710 us
		           new     110 us     110 us     110 us     110 us
		                              better     better     better
		  misses   18 of 1,000 (1.8%) -> 0 of 2,000, better
		  went     preempted, hog (FIFO 80): 18 late, worst 710 us

		No setting of the machine that both runs recorded differs.
	END
}

test_diff_calls_like_runs_the_same_whatever_their_lengths() {
	loop_log old.rtm 1000 {1..9}00=hog:600
	boot=two tid=77 loop_log new.rtm 3000 {1..29}00=hog:580
	changes same old.rtm new.rtm --deadline 500us
	json_is '[.threads[0].cannot_tell, .threads[0].causes[].fate, .settings, .recording]' '[false, "stayed", [], []]'
	exits 0 rtview diff old.rtm new.rtm
	contains out '^servo 77 \(was 10\): the same: longest response 710 us -> 690 us.$'
}

test_diff_finds_one_delay_in_a_quiet_run() {
	loop_log old.rtm 1000
	loop_log new.rtm 1000 500=work:700
	changes worse old.rtm new.rtm
	json_is '.threads[0] | [.seen.response.max, .seen.latency.max, .causes[].fate]' '["worse", "same", "came"]'
	json_is '.threads[0].verdict | test("rests on rare delays")' true
}

test_diff_does_not_take_a_short_run_for_a_cure() {
	loop_log old.rtm 2000 500=work:700
	loop_log new.rtm 300
	changes same old.rtm new.rtm
	json_is '.threads[0] | [.cannot_tell, .causes[].fate]' '[true, "only_old"]'
	loop_log new.rtm 10
	changes same new.rtm new.rtm
	json_is '.threads[0].verdict' '"cannot tell: the old run has too few cycles."'
}

test_diff_decides_a_mixed_result_by_the_worst_case() {
	loop_log old.rtm 300 {1..2}{0..9}0=hog:700
	loop_log new.rtm 300 {1..300}=work:60
	changes better old.rtm new.rtm
	json_is '.threads[0] | [.mixed, .verdict]' \
		'[true, "better, though mixed: longest response 810 us -> 170 us, but median response 110 us -> 170 us."]'
}

test_diff_finds_a_regression_that_lasts() {
	loop_log old.rtm 1000
	loop_log new.rtm 1000 {600..1000}=work:30
	changes worse old.rtm new.rtm --deadline 120us
	loop_log new.rtm 1000 {600..1000}=hog:200
	changes worse old.rtm new.rtm
	json_is '.threads[0].verdict' '"worse: longest response 110 us -> 310 us."'
}

test_diff_does_not_let_one_old_cycle_excuse_a_slower_loop() {
	loop_log old.rtm 1000 500=hog:700
	loop_log new.rtm 1000 {1..1000}=work:350
	changes same old.rtm new.rtm
	json_is '.threads[0] | [.cannot_tell, .seen.change, .verdict]' '[true, "worse",
		"cannot tell which is better: 99.9% response 110 us -> 460 us, but longest latency 710 us -> 10.0 us."]'
}

test_diff_is_never_sure_of_the_same_if_only_one_run_misses() {
	loop_log old.rtm 1000 {3,6}00=hog:300
	loop_log new.rtm 1000 {3,6}00=hog:800
	changes same old.rtm new.rtm --deadline 500us
	json_is '.threads[0] | [.cannot_tell, .verdict]' \
		'[true, "cannot tell: misses 0 of 1,000 -> 2 of 1,000 (0.2%) may be chance. Record for longer."]'
	# Nor do faster cycles make up for the misses.
	loop_log old.rtm 1000 {1..299}=work:100 {301..1000}=work:100 300=hog:380
	loop_log new.rtm 1000 {3,6}00=hog:400
	changes same old.rtm new.rtm --deadline 500us
	json_is '.threads[0] | [.cannot_tell, .seen.change]' '[true, "better"]'
}

test_diff_says_where_the_better_looking_run_is_in_doubt() {
	local cut=$'101ms cpu0 waking target=10 prio=50 by=hardirq\n101.01ms cpu0 switch next=10 next_prio=50 prev_prio=121\n101.5ms end'

	extra=$cut loop_log old.rtm 100 {1..9}0=hog:700 {1..9}5=hog:650
	extra=${cut/101.5/101.9} loop_log new.rtm 100
	exits 0 rtview diff old.rtm new.rtm
	contains out '^servo 10: cannot tell: the new run may hide'
	exits 0 rtview cycles new.rtm
	tr -s ' \n' ' ' < out > words
	contains words 'That is the 1.90 ms from 0.100000 s, which --from or --to can leave out'
	changes better old.rtm new.rtm --to 0.0999
}

test_diff_names_a_changed_runtime() {
	local us

	for us in 200 400; do
		loop_script 100 | sed "/ switch next=10 /{p; s/ switch .*/ deadline runtime_ns=${us}us deadline_ns=1ms period_ns=1ms left_ns=${us}us due_ns=990us/}" |
			sed 's/prio=50/prio=0/; s/next_policy=fifo/next_policy=deadline/' | mklog $us.rtm
	done
	changes same 200.rtm 400.rtm
	json_is '.threads[0].settings | map([.key, .old, .new])' '[["runtime", "200 us", "400 us"]]'
}

test_diff_names_a_cause_that_replaces_another() {
	loop_log old.rtm 1000 {1..9}{00,50}=hog:600
	loop_log new.rtm 1000 {1..9}{00,50}=rival:600
	changes same old.rtm new.rtm
	json_is '.threads[0].causes | map([.fate, (.old // .new).culprit])' '[["went", "hog"], ["came", "rival"]]'
	hog=kworker/0:1 loop_log old.rtm 1000 {1..9}{00,50}=hog:600
	hog=kworker/1:2H loop_log new.rtm 1000 {1..9}{00,50}=hog:600
	changes same old.rtm new.rtm
	json_is '.threads[0].causes | map(.fate)' '["stayed"]'
}

# A normal task is busy in both runs, and once it keeps the CPU for 700 us.
test_diff_does_not_blame_one_run_for_what_a_common_load_seldom_does() {
	local run

	loaded_script() {
		loop_script 1000 "${@:2}" | awk -v busy="$1" '
			/comm=hog/ { sub(/ kernel=1/, "") }
			{ sub(/prio=20 next_policy=fifo/, "prio=121 next_policy=other"); sub(/prio=20/, "prio=121"); print }
			busy && /switch next=0 / && $1 % 1000 < 200 {
				printf "%dus cpu0 waking target=11 prio=121 by=hardirq\n", $1 + 10
				printf "%dus cpu0 switch next=11 next_prio=121 next_policy=other prev_prio=121\n", $1 + 20
				printf "%dus cpu0 switch next=0 next_prio=121 prev_prio=121 prev_state=sleeping\n", $1 + 320
			}'
	}
	for run in 0 1; do
		loaded_script $run | mklog old$run.rtm
		loaded_script $run 500=hog:700 | mklog new$run.rtm
	done
	changes worse old0.rtm new0.rtm
	changes worse old0.rtm new1.rtm
	changes same old1.rtm new1.rtm
	json_is '.threads[0] | [.cannot_tell, .causes[].fate]' '[true, "only_new"]'
	{ echo fact kernel 6.1; loaded_script 1; } | mklog old.rtm
	{ echo fact kernel 6.12; loaded_script 1 500=hog:700; } | mklog new.rtm
	changes worse old.rtm new.rtm
}

test_diff_never_favours_a_run_that_may_hide_its_worst_cycles() {
	local run

	loop_log bad.rtm 300 {1..2}{0..9}0=hog:600
	loop_log good.rtm 300
	extra=$'300.5ms cpu0 dropped count=49 to_ns=350ms\n351ms end' loop_log lossy.rtm 300
	extra='300.9ms cut' loop_log cut.rtm 300
	{ echo fact losses_unknown yes; loop_script 300; } | mklog perf.rtm
	for run in lossy cut perf; do
		changes same bad.rtm $run.rtm
		json_is '.threads[0] | [.cannot_tell, .seen.change, .causes[].fate]' '[true, "better", "only_old"]'
		changes same good.rtm $run.rtm
		json_is '.threads[0].cannot_tell' true
		rtview diff bad.rtm $run.rtm 2> said | head -1 > first
		contains first '^servo 10: cannot tell: the new run may hide its worst cycles.$'
	done
	extra=$'300.5ms cpu0 dropped count=49 to_ns=350ms\n351ms end' loop_log lossy.rtm 300 {1..2}{0..9}0=hog:600
	changes better lossy.rtm good.rtm
	json_is '.threads[0].cannot_tell' false
}

test_diff_reads_a_thread_that_is_real_time_in_only_one_run() {
	threads_log old.rtm 20:other:30:1:50 21:servo:121:2:200 22:shell:121:5:50
	threads_log new.rtm 30:other:30:1:50 31:servo:20:2:50 32:shell:121:5:50
	pairs_are '[[20, 30, "same"], [21, 31, "better"]]' old.rtm new.rtm
	json_is '.threads[0].settings | map([.key, .old, .new])' '[["priority", "nice 0", "FIFO 80"]]'
	pairs_are '[[30, 20, "same"], [31, 21, "worse"]]' new.rtm old.rtm
	pairs_are '[[21, 31, "better"]]' old.rtm new.rtm --thread servo
	pairs_are '[[21, 31, "better"]]' old.rtm new.rtm --thread 31
	threads_log old.rtm 21:servo:121:2:200 22:shell:121:5:50
	threads_log new.rtm 31:servo:20:2:50 32:shell:121:5:50
	pairs_are '[[21, 31, "better"]]' old.rtm new.rtm
	json_is '[.only_old, .only_new]' '[[], []]'
}

test_diff_does_not_take_a_main_thread_for_an_added_one() {
	threads_log old.rtm 20:app:121:10:50 21:app:20:1:50
	threads_log new.rtm 30:app:121:10:50 31:app:20:1:50 32:app:20:2:50
	pairs_are '[[21, 31, "same"]]' old.rtm new.rtm
	json_is '[.only_old[].tid, "and", .only_new[].tid]' '["and", 32]'
	exits 0 rtview diff old.rtm new.rtm
	contains out '^app 32: runs in cycles only in the new run: 100 cycles of 2.00 ms'
}

test_diff_takes_folders_imports_and_a_pipe() {
	mkdir logs
	loop_log logs/a.rtm 500 {1..4}{00,25,50}=hog:600
	boot=two tid=20 loop_log logs/b.rtm 500
	loop_log new.rtm 1000
	changes better logs new.rtm
	json_is '[.threads[0].old.cycles, (.old.logs | length)]' '[1000, 2]'
	rtview convert new.rtm -o new.txt
	changes better logs new.txt
	prio=121 loop_log normal.rtm 100
	exits 0 rtview diff - new.rtm --json < <(cat normal.rtm)
	json_is '.threads | map([.old.cycles, .new.cycles])' '[[100, 1000]]'
}

test_diff_compares_marked_cycles() {
	local work n

	for work in 100 200; do
		for n in {1..100}; do
			echo "${n}ms user7.7 user id=1 qual=$n,0,0,0"
			echo "$n.${work}ms user7.7 user id=2 qual=$n,0,0,0"
		done | mklog $work.rtm
	done
	changes worse 100.rtm 200.rtm --between 1,2
	json_is '.threads[0] | [.old.response.median_ns, .new.response.median_ns, .seen.latency.median]' '[1e5, 2e5, "same"]'
}

test_diff_prints_settings_safely_and_within_80_columns() {
	{
		printf 'fact %s\n' 'kernel 6.1.0' 'preemption voluntary' 'cmdline quiet' 'hypervisor kvm'
		name='a\x1b[2Jb' loop_script 100
	} | mklog old.rtm
	{
		printf 'fact %s\n' $'kernel 6.12\e[31m' "cmdline $(echo option{1..30}=on)" 'classes task,intr,timer'
		name='a\x1b[2Jb' loop_script 100
	} | mklog new.rtm
	exits 0 rtview diff old.rtm new.rtm
	contains out '^  kernel: 6.1.0 -> 6.12\\x1b\[31m$' '^  command line: without quiet; with option1=on ' \
		'^  hypervisor: kvm -> none$' '^Not recorded in the new run: preemption$' '^  classes: without .*vm'
	equal "$(awk 'length > 80 || /\033/' out)" ''
	exits 0 rtview diff old.rtm new.rtm --json
	json_is '[.settings[].key, .recording[].key, .new.not_recorded]' \
		'["kernel", "cmdline", "hypervisor", "classes", ["preemption"]]'
}

test_diff_refuses_what_it_cannot_compare() {
	loop_log run.rtm 100
	exits 2 rtview diff run.rtm
	contains said 'diff takes two runs'
	exits 2 rtview diff run.rtm run.rtm run.rtm
	exits 2 rtview diff - -
	exits 1 rtview diff run.rtm nowhere.rtm
	contains said nowhere.rtm
	exits 1 rtview diff run.rtm run.rtm --thread nobody --json
	contains said "neither run has a thread to compare.* no thread 'nobody'"
}
