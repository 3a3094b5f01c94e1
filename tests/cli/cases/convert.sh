# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# Logs written anew: copied, redacted, cut and merged.

# Every private text has "secret" in it, and every private number is 0x5ec2e7...
secrets() {
	mklog secrets.rtm <<- 'END'
		fact host secret-host
		fact command secret-command
		fact missing secret-path
		fact of_a_later_version secret
		0 note label label=1 kind=device irq=9 name=secret-device
		0 note task tid=10 pid=10 comm=secret-task state=sleeping
		0 note mapping pid=10 start=0x5ec2e75ec2e7 size=4096 path=/secret/program
		0 note kernel_symbol start=0x5ec2e75ec2e7 size=16 name=secret_function
		0 note stack_block block=1 bytes=0xe7,0xc2,0x5e
		0 cpu0 context tid=0
		1ms cpu0 switch next=10 prev_state=runnable next_prio=50
		2ms cpu0 exec old_tid=10 path=/secret/program
		2.5ms cpu0 rename target=10 comm=secret-name
		3ms cpu0 brief_begin call=1 args=0x5ec2e75ec2e7,0x5ec2e75ec2e7
		3.1ms cpu0 intrentry name=1
		3.2ms cpu0 intrexit name=1
		4ms cpu0 syscall_end nr=1 ret=0x5ec2e75ec2e7
		5ms user10.10 user id=7 qual=0x5ec2e75ec2e7,1,2,3 address=0x5ec2e75ec2e7 cpu=0
		5.1ms user10.10 span_begin name=secret-span cpu=0
		5.2ms user10.10 counter name=secret-counter value=0x5ec2e75ec2e7 cpu=0
		5.3ms user10.10 span_end cpu=0
		6ms cpu0 sigrecv sig=10 handler=0x5ec2e75ec2e7 action=handler
		7ms cpu0 fault address=0x5ec2e75ec2e7 code=0x5ec2e75ec2e7
		8ms cpu0 fork child=11 comm=secret-child
		9ms cpu0 dropped count=5 to_ns=9.5ms
		10ms end
	END
}

count_secrets() {
	LC_ALL=C grep -caP 'secret|\xe7\xc2\x5e' "$1" || true
}

timings() {
	rtview dump --json "$1" | jq -c '[.seq, .ns, .cpu, .tid, .event, .args.duration_ns]'
	rtview stats --json "$1" | jq -c '.cpus, (.threads | map([.tid, .run_ns, .ready_ns]))'
}

test_a_redacted_log_has_the_same_timings_and_nothing_private() {
	secrets
	(($(count_secrets secrets.rtm) > 0))
	rtview convert secrets.rtm -o safe.rtm --redact
	equal "$(count_secrets safe.rtm)" 0
	rtview check safe.rtm
	equal "$(timings safe.rtm)" "$(timings secrets.rtm)"
}

test_what_was_redacted_is_unknown_and_not_zero() {
	secrets
	rtview convert secrets.rtm -o safe.rtm --redact -z
	expect safe 'ev("USER_EVENT")[0] | [.comm, .args.id, .args.qual, .args.address]' '[null, 7, null, null]' \
		'ev("SYSCALL_END")[0].args | [.name, .ret, .error]' '["write", null, null]' \
		'ev("INTRENTRY")[0].args | [.irq, .name]' '[9, null]' \
		'ev("EXEC")[0].args.path' null 'map(.comm) | unique - ["idle"]' '[null]'
	equal "$(rtview dump safe.rtm | grep -c 0x0 || true)" 0
}

test_a_copy_has_the_same_events_and_replaces_no_file() {
	story
	rtview convert story.rtm -o packed.rtm -z
	equal "$(rtview dump packed.rtm)" "$(rtview dump story.rtm)"
	equal "$(stat -c %a packed.rtm)" 600
	refuses 1 'cannot create story.rtm: File exists' rtview convert packed.rtm -o story.rtm
}

test_a_copy_knows_no_more_than_its_original() {
	local at log

	story
	head -c $(($(stat -c %s story.rtm) - 1100)) story.rtm > cut.rtm
	at=$(LC_ALL=C grep -abo bash story.rtm | tail -1)
	printf c | dd of=story.rtm bs=1 seek="${at%:*}" conv=notrunc status=none
	for log in cut story; do
		exits 0 rtview convert $log.rtm -o $log-copy.rtm
		contains said 'cut short|damaged'
		equal "$(rtview stats --json $log-copy.rtm | jq -c '[.events, .cpus[1].task_ns <= 7e6]')" \
			"$(rtview stats --json $log.rtm | jq -c '[.events, true]')"
	done
}

# Two CPUs, with something under way on each at every millisecond from 2 to 12.
busy() {
	mklog busy.rtm <<- 'END'
		fact cpus 0-2
		fact trigger 1000001000000
		0 note label label=1 kind=tick level=6 name=timer
		0 note label label=2 kind=softirq level=7 name=TIMER
		0 note task tid=10 pid=10 comm=shell state=sleeping
		0 note task tid=20 pid=20 ns_tid=2 comm=boxed state=sleeping
		0 note task tid=30 pid=30 comm=spinner running=1 cpu=2
		0 note kernel_symbol start=0xffff1000 size=256 name=early
		0 note kernel_symbol start=0xffff2000 size=256 name=late
		0 note sampler period=1000 call_graph=fp counters=ns
		0 note stack stack=0 kernel_frames=1 frames=0xffff1010
		0 note stack stack=1 kernel_frames=2 frames=0xffff2010,0xffff1020
		0 note mapping pid=10 start=0x1000 size=0x1000 path=/bin/shell
		0 cpu0 context tid=0
		0 cpu1 context tid=0
		1ms cpu0 switch next=10 prev_state=runnable next_prio=121 next_policy=other
		1.1ms sampler0 sample_kernel tid=10 pid=10 address=0xffff1010 stack=0
		1.2ms note space pid=11 parent=10
		1.2ms cpu0 fork child=11 ns_tid=11 comm=shell
		1.3ms cpu0 waking target=11 target_cpu=1 prio=121
		1.4ms cpu0 fork child=12 ns_tid=12 comm=brief
		1.5ms cpu1 switch next=12 prev_state=runnable next_prio=121
		1.6ms cpu1 exit code=0
		1.7ms cpu1 switch next=0 prev_state=zombie
		2.5ms cpu1 switch next=11 prev_state=runnable next_prio=50 next_policy=fifo
		2.6ms cpu1 rename target=11 comm=worker
		2.8ms cpu0 intrentry name=2
		2.9ms cpu0 tick name=1
		3.2ms cpu0 intrexit name=1
		4.2ms cpu0 intrexit name=2
		4.5ms cpu0 switch next=20 prev_state=io next_prio=121
		5ms nsuser20.2 user id=7 cpu=0
		5ms cpu1 sigsend sig=15 target=12 result=ignored
		5.5ms sampler1 sample_kernel tid=11 pid=11 address=0xffff2010 stack=1
		5.6ms sampler1 sample_user tid=11 pid=11 address=0x1234
		5.7ms sampler1 dropped count=2 to_ns=5.8ms source=sampler
		6.5ms cpu1 dropped count=5 to_ns=8.5ms
		7.5ms cpu0 waking target=10 target_cpu=0 prio=121
		9.5ms cpu1 context tid=11 pid=11 comm=worker
		10.5ms cpu0 switch next=10 prev_state=stopped next_prio=121
		11.5ms cpu1 switch next=40 prev_state=sleeping next_prio=121
		13ms note task tid=11 pid=11 comm=afterwards
		13ms note task tid=40 pid=40 comm=newcomer state=sleeping
		14ms end
	END
}

# events LOG... [OPTION...]: by CLOCK_MONOTONIC, less what needs an earlier event.
events() {
	local start

	start=$(rtview stats --json "$@" | jq -r .start_monotonic_ns)
	rtview dump --json "$@" | jq -c --argjson start "$start" 'select(.event != "TSTAMP_EV_DROPPED")
		| .ns += $start | del(.seq, .args.duration_ns)'
}

states() {
	rtview stats --json "$@" | jq -c '.dropped, .cpus,
		(.threads | map(del(.policy, .prio)) | sort_by(.tid))[]'
}

test_a_cut_has_the_events_and_states_of_its_interval() {
	local from to

	busy
	for from in 0 2 3 4 5 7 9 10 11; do
		for to in 5 8 12; do
			((from < to)) || continue
			set -- --from "$(printf 0.%03d $from)" --to "$(printf 0.%03d $to)"
			rtview convert busy.rtm -o "$from-$to.rtm" "$@"
			rtview check "$from-$to.rtm" > /dev/null
			equal "$(events "$from-$to.rtm")" "$(events busy.rtm "$@")"
			equal "$(states "$from-$to.rtm")" "$(states busy.rtm "$@")"
		done
	done
	expect 5-12 'map(.comm) | unique' '[null, "boxed", "worker"]' 'ev("USER_EVENT")[0].tid' 20
	expect 7-8 'ev("DROPPED")[0].args' '{count: 5, from_ns: 0, to_ns: 1500000, source: "cpu"}'
	rtview stats --json 11-12.rtm > stats.json
	contains stats.json '"comm":"newcomer"' '"start_monotonic_ns":"1000011000000"'
}

test_a_cut_keeps_the_code_that_it_refers_to_and_no_other() {
	busy
	rtview convert busy.rtm -o part.rtm --from @1000.005 -z
	equal "$(rtview profile --folded part.rtm)" "$(rtview profile --folded busy.rtm --from 0.005)"
	rtview profile --folded part.rtm > stacks
	contains stacks '^worker;early.*;late' '^worker;.*shell'
	rtview convert part.rtm -o part.txt --format text
	equal "$(grep -c ' STACK stack=' part.txt) $(grep -c '%fact trigger' part.txt || true)" '1 0'
}

test_a_cut_can_be_redacted_and_be_text() {
	local format

	secrets
	for format in rtm text; do
		rtview convert secrets.rtm -o safe.$format --format $format --redact --from 0.0045
		equal "$(grep -caE 'secret|5ec2e7' safe.$format || true) $(count_secrets safe.$format)" '0 0'
		equal "$(rtview dump safe.$format | wc -l)" 8
	done
	equal "$(rtview dump --json safe.text)" "$(rtview dump --json safe.rtm)"
}

test_an_interval_outside_the_log_is_refused() {
	busy
	refuses 1 'has none of busy.rtm, which runs from 0 to 0.014000000 s, or @1000.0' \
		rtview convert busy.rtm -o none.rtm --from 2
	refuses 1 'has none of' rtview convert busy.rtm -o none.rtm --format text --to @5
	[[ ! -e none.rtm ]]
}

test_the_pieces_of_a_log_merge_into_the_whole() {
	busy
	rtview convert busy.rtm -o 1.rtm --to 0.002999999
	rtview convert busy.rtm -o 2.rtm --from 0.003 --to 0.007
	rtview convert busy.rtm -o 3.rtm --from 0.007 --to 0.008
	rtview convert busy.rtm -o 4.rtm --from 0.008
	rtview convert 3.rtm 1.rtm 4.rtm 2.rtm -o whole.rtm
	rtview check whole.rtm
	equal "$(events whole.rtm | jq -c 'del(.args.stack)')" "$(events busy.rtm | jq -c 'del(.args.stack)')"
	equal "$(states whole.rtm)" "$(states busy.rtm)"
	equal "$(rtview profile --folded whole.rtm)" "$(rtview profile --folded busy.rtm)"
	expect whole 'ev("DROPPED") | map([.pid, .args.count, .args.from_ns, .args.to_ns])' \
		'[[null, 2, 5700000, 5800000], [null, 5, 6500000, 8500000]]'
}

# recording NAME START CPUS CLASSES: a second of one boot, with the lines given.
recording() {
	{
		printf '%s\n' '%rtmon text 1' "%fact host ${host:-board}" "%fact cpus \"$3\"" \
			"%fact classes $4" '%length 1' \
			"%clocks monotonic=${2}000000 boottime=${2}000000 realtime=$((${booted:-1000000} + $2))000000"
		cat
		echo %end
	} > "$1.txt"
}

# shift_of_work NAME START IRQ: each uses label 1 and stack 0 for its own.
shift_of_work() {
	recording "$1" "$2" 0-1 intr,task,user,profile <<- END
		0 labels LABEL label=1 kind=device irq=$3 name=$1
		0 labels LABEL label=$3 kind=tick name=timer
		0 samplers SAMPLER period=1000 counters=ns
		0 code KERNEL_SYMBOL start=0x${3}000 size=256 name=in_$1
		0 stacks STACK stack=0 kernel_frames=1 frames=0x${3}010
		0 tasks TASK tid=10 pid=10 comm=$1 state=sleeping
		0 tasks TASK tid=20 pid=20 comm=isolated running=1 cpu=1
		1 notes TOTAL cpu=0 produced=5
		0.1 kernel [0] 0 CONTEXT
		0.1 kernel [0] 0 TSTAMP_EV_INTRENTRY name=1
		0.2 kernel [0] 0 TSTAMP_EV_INTREXIT name=1
		0.3 kernel [0] 0 TSTAMP_EV_CPUCOUNTER_INTR name=$3
		0.4 kernel [0] 0 TSTAMP_EV_INTREXIT name=$3
		0.5 kernel [0] 0 TSTAMP_EV_SWITCH next=10 prev_state=runnable
		0.6 samples [0] 10/10 TSTAMP_EV_PROF_KERNEL address=0x${3}010 stack=0
		0.7 user [0] 10 TSTAMP_USER_SPAN_END
		0.8 user [0] 10 TSTAMP_USER_SPAN_BEGIN name=cycle
	END
}

test_successive_recordings_merge_with_the_time_between_unknown() {
	shift_of_work day 5000 7
	shift_of_work night 9000 8
	rtview convert night.txt day.txt -o both.rtm
	equal "$(rtview check --json both.rtm | jq -c '[.ok, .cpus[0].produced]')" '[true,10]'
	expect both 'ev("INTRENTRY") | map([.ns, .args.irq, .args.name])' \
		'[[100000000, 7, "day"], [4100000000, 8, "night"]]' \
		'ev("PROF_KERNEL") | map(.comm)' '["day", "night"]'
	equal "$(rtview profile --folded both.rtm | sed 's/_\[k\]//' | sort | xargs)" 'day;in_day 1 night;in_night 1'
	equal "$(states both.rtm --to 1)" "$(states day.txt)"
	equal "$(states both.rtm --from 4)" "$(states night.txt)"
	equal "$(rtview stats --json both.rtm --from 1 --to 3.9 |
		jq -c '[.cpus[] | .lost_ns + .unknown_ns], ([.threads[] | .run_ns + .blocked_ns] | add)' | xargs)" \
		'[2900000000,2900000000] 0'
	rtview convert both.rtm -o both.txt --format text
	equal "$(grep -c 'LABEL .*"timer"' both.txt) $(grep -c ' GAP to_ns=' both.txt)" '1 3'
}

test_recordings_of_different_cpus_and_sources_merge() {
	recording zero 5000 0 task <<< '0.5 kernel [0] 0 TSTAMP_EV_WAKING target=10 target_cpu=1'
	recording one 5100 1 task <<- 'END'
		0.5 kernel [1] 0 CONTEXT
		0.5 kernel [1] 0 TSTAMP_EV_SWITCH next=10 prev_state=runnable
	END
	recording user 5200 '' user <<< '0.5 user [1] 10 TSTAMP_USER_EVENT id=3'
	rtview convert user.txt one.txt zero.txt -o all.rtm
	expect all 'map([.ns / 1e8, .cpu, .tid])' '[[5, 0, 0], [6, 1, 0], [7, 1, 10]]'
	equal "$(rtview stats --json all.rtm | jq -c '.threads[0] | [.ready_ns, .run_ns]')" \
		'[100000000,500000000]'
	rtview convert all.rtm -o all.txt --format text
	contains all.txt '^%fact cpus "0-1"' '^%fact classes "task,user"'
}

test_logs_of_other_machines_or_boots_do_not_merge() {
	recording here 5000 0 task < /dev/null
	host=other recording there 7000 0 task < /dev/null
	booted=2000000 recording again 7000 0 task < /dev/null
	recording sparse 7000 0 intr < /dev/null
	recording later 7000 0 task < /dev/null
	rtview convert later.txt -o safe.rtm --redact
	printf '%s\n' '%rtmon text 1' '%fact host board' %end > timeless.txt
	refuses 1 'logs 1 and 2: .* different machines, board and other' rtview convert here.txt there.txt -o out.rtm
	refuses 1 'logs 2 and 3: .* different boots' rtview dump here.txt later.txt again.txt
	refuses 1 'log 2 does not say which machine and boot' rtview dump here.txt timeless.txt
	refuses 1 'only one has the task class' rtview dump here.txt sparse.txt
	refuses 1 'only one is redacted' rtview dump here.txt safe.rtm
	[[ ! -e out.rtm ]]
}

test_a_boot_id_or_a_common_whole_outweighs_the_clocks() {
	recording here 5000 0 task <<< '%fact boot a'
	booted=2000000 recording stepped 7000 0 task <<< '%fact boot a'
	recording twin 7000 0 task <<< '%fact boot b'
	rtview check here.txt stepped.txt
	refuses 1 'different boots, a and b' rtview dump here.txt twin.txt
	printf '%s\n' '%rtmon text 1' '1 user [0] 1 TSTAMP_USER_EVENT' '3 user [0] 1 TSTAMP_USER_EVENT' %end > timeless.txt
	rtview convert timeless.txt -o 1.rtm --to 2
	rtview convert timeless.txt -o 2.rtm --from 2
	equal "$(rtview dump 1.rtm 2.rtm)" "$(rtview dump timeless.txt)"
}

test_logs_that_would_double_events_do_not_merge() {
	busy
	refuses 1 'both record CPU 0 at the same time' rtview dump busy.rtm busy.rtm
	rtview convert busy.rtm -o before.rtm --to 0.0045
	rtview convert busy.rtm -o after.rtm --from 0.0045
	refuses 1 'both record CPU 0 at the same time' rtview dump before.rtm after.rtm
	recording kernel 5000 0 task,user <<< '0.5 user [0] 10 TSTAMP_USER_EVENT id=3'
	recording user 5200 '' user <<< '0.300000012 user [0] 10 TSTAMP_USER_EVENT id=3'
	refuses 1 'both record process 10 at the same time' rtview dump kernel.txt user.txt
}

test_a_merge_promises_woken_only_if_each_kernel_log_does() {
	recording new 5000 0 task <<< '%fact woken yes'
	recording user 5200 '' user < /dev/null
	recording old 7000 0 task < /dev/null
	rtview convert new.txt user.txt -o - --from 0.5 --redact | rtview convert - -o kept.txt --format text
	contains kept.txt '^%fact woken "yes"$'
	rtview convert new.txt old.txt -o mixed.txt --format text
	equal "$(grep -c '^%fact woken' mixed.txt)" 0
}

test_a_merge_keeps_only_the_settings_that_its_logs_share() {
	printf '%%fact %s\n' 'preemption rt' 'rt_runtime_us 900000' 'past_timers yes' | recording first 5000 0 task
	printf '%%fact %s\n' 'preemption rt' 'rt_runtime_us 950000' | recording second 7000 0 task
	rtview convert first.txt second.txt --redact -o both.txt --format text
	equal "$(grep -E '^%fact (preemption|rt_|past)' both.txt)" '%fact preemption "rt"'
}

test_copies_keep_where_a_log_came_from() {
	local options

	recording old 5000 0 task <<< '%fact imported ftrace'
	for options in -z --redact '--from 0.5' '--from 0.5 --redact'; do
		# shellcheck disable=SC2086 # several options
		rtview convert old.txt -o - $options | rtview convert - -o - --format text > copy.txt
		contains copy.txt '^%fact imported "ftrace"$'
	done
}

test_an_export_finds_names_under_the_sysroot() {
	cc -xc -I"$top/include" -include sys/rtmon.h - -xnone "$build/lib/librtmon.a" \
		-Wl,--build-id -o program <<< 'int main(void) { rtmon_trigger(); return 0; }'
	rtmond --source none -q -- ./program
	mkdir board
	mv program board
	rtview convert rtmon.rtm -o bare.csv 2> said
	contains said 'cannot find .*/program.*--sysroot'
	rtview convert rtmon.rtm -o named.csv --sysroot board
	contains named.csv 'TSTAMP_USER_TRIGGER.*"main\+0x'
}
