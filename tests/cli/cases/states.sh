# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016 # sed and jq expand their own
# States on traces that lack something, and what why, check and stats then say.

two_cpus='# entries-in-buffer/entries-written: 1/1 #P:2'

# states_line MICROSECONDS TASK FLAGS EVENT [CPU]
states_line() {
	printf '%22s [%03d] %s 9.%06d: %s\n' "$2" "${5:-0}" "$3" "$1" "$4"
}

# states_switch MICROSECONDS FROM PRIO STATE TO PRIO [CPU], where a task is NAME-TID.
states_switch() {
	states_line "$1" "$2" d..2. "sched_switch: prev_comm=${2%-*} prev_pid=${2#*-} prev_prio=$3 \
prev_state=$4 ==> next_comm=${5%-*} next_pid=${5#*-} next_prio=$6" "${7:-0}"
}

# states_wake MICROSECONDS CURRENT TASK PRIO, from an interrupt.
states_wake() {
	states_line "$1" "$2" d.h2. "sched_waking: comm=${3%-*} pid=${3#*-} prio=$4 target_cpu=000"
}

# servo runs for 100 us of each millisecond.  Its cycle at 6 ms waits 700 us for hog.
states_story() {
	local at

	echo '# tracer: nop'
	for ((at = 0; at < 12000; at += 1000)); do
		if ((at == 6000)); then
			states_wake 5800 idle-0 hog-60 19
			states_switch 5802 idle-0 120 R hog-60 19
			states_wake 6000 hog-60 servo-50 49
			states_switch 6700 hog-60 19 S servo-50 49
			states_switch 6800 servo-50 49 S idle-0 120
		else
			states_wake $at idle-0 servo-50 49
			states_switch $((at + 2)) idle-0 120 R servo-50 49
			states_switch $((at + 100)) servo-50 49 S idle-0 120
		fi
	done
}

# says COMMAND FILE FILTER VALUE [OPTION...]: check may fail, since its JSON says so.
says() {
	rtview "$1" --json "$2" "${@:5}" > answer || [[ $1 == check ]]
	jq -e "($3) == $4" answer > /dev/null || fail "$2: $3 is $(jq -c "$3" answer), not $4"
}

blames_hog_as_a_fact() {
	says why "$1" '[.from_ns, .to_ns, .unusual, .culprit.tid, any(.parts[]; .inferred)]' \
		'[6e6, 6.8e6, true, 60, false]'
}

test_what_follows_a_switch_does_not_bring_a_task_back() {
	states_story | sed -E '/sched_switch/ { p; s/: sched_switch.*/: tlb_flush: pages:-1/; }' > trace
	blames_hog_as_a_fact trace
	says check trace '[.ok, .contradictions, .omitted]' '[true, 0, []]'
}

test_a_wake_up_without_flags_is_not_taken_for_the_tasks_own() {
	states_story | sed -E "s/\] [^ ]+ /] /; 1 a $two_cpus" > trace
	blames_hog_as_a_fact trace
	sed -i s/sched_waking/sched_wakeup/ trace
	blames_hog_as_a_fact trace
}

# states_wait_until US: servo waits for holder in the middle of a cycle.
states_wait_until() {
	states_switch 3050 servo-50 49 S holder-70 120
	states_wake "$1" holder-70 servo-50 49
	states_switch $(($1 + 2)) holder-70 120 S servo-50 49
}

test_a_wait_inside_a_cycle_needs_no_flags() {
	states_wait_until 3700 > waiting
	states_story | sed -e '/9\.003002/ r waiting' -e 's/9\.003100/9.003950/' |
		sed -E 's/\] [^ ]+ /] /' > trace
	says why trace '[.from_ns, .to_ns, .culprit.tid, .parts[0].inferred]' '[3e6, 3.95e6, 70, true]'
}

test_a_long_wait_without_flags_gets_no_all_clear() {
	states_wait_until 4500 > waiting
	states_story | sed -e '/9\.003002/ r waiting' -e '/9\.004/d; s/9\.003100/9.004550/' |
		sed -E 's/\] [^ ]+ /] /' > trace
	says why trace '[.from_ns, .to_ns, .threads[0].missed]' '[3e6, 4.55e6, 1]' --deadline 1ms
	sed -i 's/idle-0/busy-9/; s/=idle \([a-z]*\)_pid=0/=busy \1_pid=9/' trace
	says why trace '[.unusual, .threads[0].missed]' '[null, null]' --deadline 1ms
	contains answer 'no flags'
}

test_a_tick_without_an_exit_does_not_stand_for_flags() {
	states_story | sed -E '/sched_waking/ { h; s/: sched_waking.*/: local_timer_entry: vector=236/p; g; }' |
		sed -E 's/\] [^ ]+ /] /' > trace
	says why trace '[.from_ns, .to_ns, .culprit.tid]' '[6e6, 6.8e6, 60]'
}

test_a_system_call_without_an_exit_has_no_length() {
	states_story | sed -E -e 's/9\.009100/9.009900/' \
		-e '/prev_comm=servo/ { h; s/: sched_switch.*/: sys_enter: NR 230 (1, 1, 0, 0, 0, 0)/p; g; }' > trace
	says why trace '[.from_ns, .cause, (.verdict | test("nanosleep"))]' '[9e6, "running", false]' \
		--arch x86_64
	contains answer "lacks system calls' exits"
}

test_a_last_switch_ends_a_thread_that_has_no_exit_event() {
	{
		states_story
		states_wake 12000 idle-0 servo-50 49
		states_switch 12002 idle-0 120 R servo-50 49
		states_switch 12050 servo-50 49 X idle-0 120
		states_wake 90000 idle-0 hog-60 19
	} > trace
	blames_hog_as_a_fact trace
}

test_an_interrupt_without_an_exit_ends_at_the_next_flags() {
	local entry mark

	entry=$(states_line 5900 hog-60 d.h1. 'irq_handler_entry: irq=24 name=eth0')
	mark=$(states_line 5910 hog-60 ..... 'tracing_mark_write: back')
	states_story | sed "/9\.005802/ a\\$entry\\n$mark" > trace
	blames_hog_as_a_fact trace
	says check trace '[.ok, .contradictions, .omitted]' '[true, 1, ["interrupt_exits"]]'
	sed -i '/: back/d' trace
	says why trace '[.culprit.tid, .parts[0].inferred]' '[60, true]'
}

test_a_log_that_begins_inside_an_interrupt_is_unknown_until_its_exit() {
	mklog inside.rtm <<- END
		fact classes task,intr
		0 note label label=1 kind=tick level=6 name=timer
		0 cpu0 context tid=0
		40us cpu0 intrexit name=1
		1000us cpu0 tick name=1
		1030us cpu0 intrexit name=1
		2ms end
	END
	says stats inside.rtm '.cpus[0] | [.unknown_ns, .interrupt_ns]' '[4e4, 3e4]'
	says check inside.rtm '[.ok, .contradictions]' '[true, 0]'
}

test_a_ready_tasks_cpu_is_inferred_where_migrations_are_omitted() {
	local at ready='[.traceEvents[] | select(.name == "ready" and .args.cpu).args.cpu_inferred]
		| unique'

	states_story > whole
	{
		cat whole
		states_switch 11990 other-70 120 S idle-0 120 1
		for at in 12000 13000 14000; do
			states_wake $at idle-0 servo-50 49
			states_switch $((at + 20)) idle-0 120 R servo-50 49 1
			states_switch $((at + 100)) servo-50 49 S idle-0 120 1
		done
		states_wake 90000 idle-0 hog-60 19
	} > trace
	says check trace .omitted '["migrations"]'
	rtview convert whole -o whole.json
	rtview convert trace -o trace.json
	equal "$(jq -c "$ready" whole.json trace.json)" $'[null]\n[true]'
	COLUMNS=120 rtview trace --thread servo --from 0.0062 --to 0.0063 > screen
	contains screen 'ready on CPU 0 \(CPU inferred\)'
}

test_a_missed_switch_makes_the_time_before_it_unknown() {
	states_story | sed -E '/9\.006700/ s/hog/other/g; /9\.006700/ s/([-=])60/\170/g' > trace
	says why trace '[.to_ns, .cause, .culprit, any(.notes[]; test("set_event_pid"))]' \
		'[6.8e6, "unknown", null, true]'
	says check trace '[.ok, .contradictions, .omitted]' '[false, 1, ["switches"]]'
	says stats trace '[.cpus[0].unknown_ns, (.inferred.threads | index("run_ns"))]' '[7e5, 0]'
	rtview convert trace --to 0.004 -o start.rtm
	says stats start.rtm .omitted '["switches"]'
	COLUMNS=120 rtview trace > screen
	contains screen 'states inferred'
	says why trace '[.unusual, .threads[0].missed]' '[null, null]' --deadline 900us
}

test_a_cpu_that_falls_silent_invents_no_stall() {
	local other

	other=$(states_line 90000 idle-0 d.h2. 'tracing_mark_write: still here' 1)
	{ states_story && states_wake 12000 idle-0 servo-50 49 && echo "$other"; } > trace
	says why trace .from_ns 6e6
	sed -i "\$ i\\$(states_switch 12002 idle-0 120 R servo-50 49)" trace
	says why trace '[.from_ns, .parts[0].inferred]' '[12e6, true]'
	contains answer 'buffer may have filled'
}

# The leader exits, and the thread that called exec goes on under its tid.
test_a_threads_exec_misses_no_switch() {
	{
		states_story
		states_switch 12000 idle-0 120 R leader-70 120
		states_switch 12010 leader-70 120 Z thread-71 120
		states_switch 12020 program-70 120 S idle-0 120
		states_story | sed 's/ 9\.0/ 9.1/'
	} > trace
	says check trace '[.contradictions, .omitted]' '[0, []]'
	mklog exec.rtm <<- 'END'
		fact cpus 0-1
		0 cpu0 context tid=70 pid=70 comm=leader
		0 cpu1 context tid=71 pid=70 comm=thread
		1ms cpu0 exit
		2ms cpu1 context tid=70 pid=70 comm=thread
		3ms cpu0 switch next=0 prev_state=dead
		4ms cpu1 exec old_tid=71 path=/bin/true
	END
	says stats exec.rtm '[.contradictions, (.threads | map(.run_ns))]' '[0, [4e6, 2e6]]'
}

# The leader was preempted as it exited, and comes back under the thread's old tid.
test_a_leader_that_runs_after_a_threads_exec_misses_no_switch() {
	mklog exec.rtm <<- 'END'
		fact cpus 0-1
		0 cpu0 context tid=70 pid=70 comm=leader
		0 cpu1 context tid=71 pid=70 comm=thread
		1ms cpu0 exit
		2ms cpu0 switch next=80 prev_state=preempted
		3ms cpu0 switch next=71 prev_state=sleeping
		4ms cpu0 switch next=0 prev_state=dead
		5ms cpu1 context tid=70 pid=70 comm=thread
		6ms cpu1 exec old_tid=71 path=/bin/true
	END
	says stats exec.rtm '[.contradictions, .cpus[].unknown_ns, (.threads | map(.run_ns) | max)]' \
		'[0, 0, 0, 6e6]'
}

test_an_interrupt_inside_a_threads_exec_misses_no_switch() {
	mklog exec.rtm <<- 'END'
		fact cpus 0-1
		0 cpu0 context tid=70 pid=70 birth=100 comm=leader
		0 cpu1 context tid=71 pid=70 birth=200 comm=thread
		1ms cpu0 exit
		2ms cpu0 switch next=0 prev_state=zombie
		3ms cpu1 context tid=71 pid=70 birth=100 comm=thread
		4ms cpu1 context tid=70 pid=70 birth=100 comm=thread
		6ms cpu1 exec old_tid=71 path=/bin/true
	END
	says stats exec.rtm '[.contradictions, (.threads | map(.run_ns))]' '[0, [6e6, 2e6]]'
}

test_a_silent_cpu_is_left_out_only_if_a_task_goes_there() {
	local migration

	migration=$(states_line 6000 hog-60 d.h2. \
		'sched_migrate_task: comm=servo pid=50 prio=49 orig_cpu=1 dest_cpu=0')
	states_story | sed "/9\.006000/ { s/cpu=000/cpu=001/; a\\$migration
		}; 1 a $two_cpus" > trace
	blames_hog_as_a_fact trace
	{ states_story && states_story | sed 's/ 9\.0/ 9.1/'; } |
		sed '/9\.00[23]/ { /switch/d; s/cpu=000/cpu=001/; }' > trace
	says check trace '[.ok, .omitted]' '[true, ["cpus"]]'
	sed -i "1 a $two_cpus" trace
	rtview convert trace -o trace.ctf
	says check trace.ctf '[.ok, .omitted]' '[true, ["cpus"]]'
}

test_a_trace_of_switches_alone_gets_no_all_clear() {
	states_story | grep -v sched_waking > trace
	says why trace '[.unusual, .culprit.tid, .parts[0].inferred]' '[null, 60, true]'
	contains answer 'may have taken' 'sched:sched_waking'
	sed -i '/9\.00[56]/d' trace
	says why trace '[.unusual, .threads[0].missed]' '[null, null]' --deadline 1ms
	contains answer 'cannot tell'
	says stats trace '.threads[0] | [.blocked_ns, .ready_ns]' '[0, 0]'
}

test_advice_is_in_the_words_of_the_tracer() {
	local pair

	states_story | grep -v sched_waking > trace
	rtview convert trace --format text -o log.txt
	for pair in 'trace-cmd:trace-cmd record ... -e sched:sched_waking' \
		'perf:perf record -a ... -e sched:sched_waking' 'lttng:lttng enable-event -k sched_waking'; do
		sed "s/^%fact tracer .*/%fact tracer \"${pair%%:*}\"/" log.txt | rtview check - > out
		contains out "${pair#*:}"
	done
}

# slow varies by more than servo's delay, which is little in its long period.
test_a_thread_that_is_not_late_does_not_hide_one_that_is() {
	local at

	{
		states_story
		for at in 20000 120000 220000 320000; do
			states_wake $at idle-0 slow-80 9
			states_switch $((at + 2)) idle-0 120 R slow-80 9
			states_switch $((at + 5000 + at / 200)) slow-80 9 S idle-0 120
		done
	} > trace
	blames_hog_as_a_fact trace
}

test_a_task_that_wakes_itself_has_not_slept() {
	local at

	{
		states_switch 0 idle-0 120 R shell-90 120
		for at in 10 15 20 25 30; do
			states_line $at shell-90 d..3. 'sched_wakeup: comm=shell pid=90 prio=120 target_cpu=000'
		done
		states_switch 100 shell-90 120 S idle-0 120
		states_wake 900000 idle-0 shell-90 120
	} > trace
	refuses 1 'no thread that runs in cycles' rtview why trace
}

test_faults_that_have_no_end_are_counted_and_inferred() {
	local fault page

	for ((page = 0; page < 200; page++)); do
		printf -v fault 'page_fault_user: address=0x%x ip=0x1000 error_code=0x6' $((page << 12))
		states_line $((9010 + (page >> 1) * 8)) servo-50 d.... "$fault"
	done > faults
	states_story | sed -e '/9\.009002/ r faults' -e 's/9\.009100/9.009900/' > trace
	says why trace '[.cause, .parts[0].inferred, (.verdict | test(" 200 page faults"))]' \
		'["faults", true, true]'
}

# The wake-up of an idle CPU's task is queued to that CPU, and a busy one's is not.
test_sched_wakeup_alone_finds_the_loop_of_another_cpus_waker() {
	local direct

	direct=$(states_line 6000 feed-70 d..2. 'sched_waking: comm=servo pid=50 prio=49 target_cpu=000' 1)
	states_story | sed "/9\.006000/ c\\$direct" | sed s/sched_waking/sched_wakeup/ > trace
	blames_hog_as_a_fact trace
}

# states_race FACT-LINE LINE LINE: a wake-up finds task 10 on CPU 1, which it leaves at 2 ms.
states_race() {
	mklog race.rtm <<- END
		fact cpus 0-1
		$1
		0 cpu0 context tid=20 pid=20 comm=waker
		0 cpu1 context tid=10 pid=10 comm=target
		1ms cpu0 waking target=10 target_cpu=1 by=task
		$2
		2ms cpu1 switch next=0 prev_state=sleeping
		$3
		9ms end
	END
	rtview stats --json --thread 10 race.rtm |
		jq -c '[.contradictions, (.threads[0] | .ready_ns, .blocked_ns, .unknown_ns) / 1e6]'
}

test_a_wake_up_that_finds_its_task_on_a_cpu_needs_no_guess() {
	local runs='6ms cpu1 switch next=10 prev_state=runnable'
	local woken_again='5ms cpu0 waking target=10 target_cpu=1 by=task'

	equal "$(states_race 'fact woken yes' '1.1ms cpu0 woken target=10 target_cpu=1' '')" '[0,0,7,0]'
	equal "$(states_race 'fact woken yes' '' '')" '[0,7,0,0]'
	# A log without WOKEN leaves it to the task's next event.
	equal "$(states_race '' '' "$runs")" '[0,4,0,0]'
	equal "$(states_race '' '' "$woken_again")" '[0,4,3,0]'
	equal "$(states_race '' '' '')" '[0,0,0,7]'
}

test_a_migration_does_not_wake_a_sleeper() {
	equal "$(states_race 'fact woken yes' '1.1ms cpu0 woken target=10 target_cpu=1' \
		'3ms cpu0 migrate target=10 from_cpu=1 to_cpu=0')" '[0,0,7,0]'
}

test_an_export_has_the_corrected_states() {
	mklog late.rtm <<- 'END'
		fact woken yes
		0 cpu0 context tid=10 pid=10 comm=sleeper
		1ms cpu0 switch next=0 prev_state=sleeping
		5ms cpu0 switch next=10 prev_state=runnable
		6ms end
	END
	says stats late.rtm '.threads[0] | [.blocked_ns, .unknown_ns]' '[0, 2e6]' --to 0.003
	rtview convert late.rtm -o late.json
	equal "$(jq -c '[.traceEvents[] | select(.cat == "state").name] | unique' late.json)" '["running"]'
}

# states_cycles FACT-LINE...: the caller's states_release prints the start of each cycle.
states_cycles() {
	local at

	{
		printf '%s\n' "$@" '0 note label label=1 kind=function name=hrtimer_wakeup' \
			'0 note task tid=10 pid=10 comm=servo state=sleeping' '0 cpu1 context tid=0'
		for ((at = 1000; at < 12000; at += 1000)); do
			states_release $at
			echo "$((at + 600))us cpu1 switch next=0 prev_prio=50 prev_state=sleeping"
		done
	} | mklog loop.rtm
}

test_a_timer_is_late_though_its_interrupt_has_no_tracepoint() {
	states_release() {
		local late=$(($1 == 6000 ? 500 : 2))

		echo "$(($1 + late))us cpu1 timer function=1 late_ns=${late}us"
		echo "$(($1 + late))us cpu1 waking target=10 target_cpu=1 prio=50 by=hardirq"
		echo "$(($1 + late + 2))us cpu1 switch next=10 next_prio=50 prev_state=runnable"
	}
	states_cycles 'fact cpus 1' 'fact online 1' 'fact classes task,intr,timer'
	says why loop.rtm '.parts[0] | [.cause, .ns, (.text | test("overdue"))]' '["timer", 5e5, true]' \
		--thread servo --from 0.006 --to 0.0066
	says why loop.rtm '.from_ns % 1e6' 0
}

test_a_wakers_cpu_that_was_left_out_is_named() {
	states_release() {
		local from=0 prio=121

		if (($1 == 6000)); then
			echo "5700us cpu1 switch next=11 next_prio=20 prev_state=runnable"
			from=11 prio=20
		fi
		echo "$(($1 + 590))us cpu1 switch next=10 next_prio=50 prev_prio=$prio" \
			"prev_state=$( ((from)) && echo sleeping || echo runnable)"
	}
	states_cycles 'fact cpus 1' 'fact online 0-1'
	says why loop.rtm '[.from_ns, .unusual, .culprit.tid, .parts[0].inferred]' '[5.7e6, null, 11, true]'
	contains answer 'CPU 0 was not recorded' ' -p'
	says check loop.rtm '[.ok, .omitted]' '[true, ["cpus"]]'
	COLUMNS=120 rtview loop.rtm > screen
	contains screen 'some states inferred'
}

# perf's CTF may begin with a record of each task that it found, on no CPU.
test_a_tracers_start_is_excused_after_many_records_of_no_cpu() {
	{
		printf '%s\n' 'fact imported ctf' 'fact tracer perf'
		printf '%sus user7.7 user id=1\n' {1..100}
		printf '%s\n' '200us cpu0 context tid=20' '200us cpu0 tick name=1' '201us cpu0 intrexit name=1' \
			'210us cpu0 context tid=0'
		loop_script 50 | grep -v ' context '
	} | mklog run.rtm
	rtview check run.rtm > said
	contains said 'where its tracer was starting or stopping'
}
