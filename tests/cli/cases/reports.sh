# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# dump, stats and check, on a log whose every figure is known.

story() {
	mklog story.rtm <<- 'END'
		fact cpus 0-1
		0 note label label=1 kind=tick level=6 name=timer
		0 note task tid=10 pid=10 ns_tid=10 comm=bash state=sleeping
		0 cpu0 context tid=0
		0 cpu1 context tid=0
		1ms cpu1 switch next=10 prev_state=runnable prev_prio=121 next_prio=121
		2ms cpu1 sigrecv sig=17 handler=0x55e8a1dc6c action=handler
		3ms flush
		4ms cpu0 dropped count=5 to_ns=6ms
		5ms user10.10 user id=7 qual=1,2,3,0xffffffffffffffff cpu=1
		7ms cpu0 context tid=0
		7ms cpu0 tick name=1
		7.1ms cpu0 intrexit name=1
		7.5ms flush
		8ms cpu1 fork child=11 comm=bash
		9ms cpu1 exit code=3
		9.5ms cpu1 switch next=0 prev_state=zombie prev_prio=121 next_prio=121
		10ms end
	END
}

# listed OPTION...: the numbers of the events that dump gives.
listed() {
	rtview dump --json "$@" story.rtm | jq -cs 'map(.seq)'
}

test_a_line_has_irixviews_facts_in_its_order() {
	story
	shown story \
		'^TSTAMP_EV_SIGRECV 0.002000S\[1\] bash: received signal SIGCHLD \(handler 0x55e8a1dc6c\)$'
}

test_json_keeps_the_contract() {
	story
	expect story 'map(keys_unsorted) | unique' \
		'[["seq", "ns", "cpu", "tid", "pid", "comm", "event", "args"]]' \
		'ev("SWITCH")[0].args | [.prev, .next, .prev_state]' '[0, 10, "runnable"]' \
		'ev("SIGRECV")[0].args | [.sig, .handler]' '[17, "0x55e8a1dc6c"]' \
		'ev("DROPPED")[0] | [.tid, .args]' \
		'[null, {count: 5, from_ns: 4000000, to_ns: 6000000, source: "cpu"}]' \
		'ev("USER_EVENT")[0].args | [.id, .qual[3]]' '[7, "0xffffffffffffffff"]' \
		'ev("CPUCOUNTER_INTR")[0].args | [.level, .irq, .name]' '[6, null, "timer"]' \
		'ev("FORK")[0].args | [.child, .thread]' '[11, false]' \
		'ev("EXIT")[0].args' '{code: 3, signal: null}'
}

test_stats_add_up_and_leave_lost_time_out() {
	story
	equal "$(rtview stats --json story.rtm | jq -c '[.events, .dropped, .start_monotonic_ns,
		.by_event.TSTAMP_EV_SWITCH, (.threads[0] | .tid, .pid, .comm, .run_ns),
		(.cpus[0] | .idle_ns, .interrupt_ns, .lost_ns)]')" \
		'[9,5,"1000000000000",2,10,10,"bash",8500000,6900000,100000,3000000]'
	equal "$(rtview stats --json --from 0.002 --to 0.004 story.rtm | jq '.threads[0].run_ns')" 2000000
}

test_a_selection_keeps_each_events_number() {
	story
	equal "$(listed --from 0.005 --to 0.007)" '[3,4]'
	equal "$(listed --from @1000.008)" '[6,7,8]'
	equal "$(listed --cpu 0)" '[2,4,5]'
	equal "$(listed --thread bash)" "$(listed --thread 10)"
	# A loss on any CPU may have taken the thread's events.
	equal "$(listed --thread 10 --to 0.005)" '[1,2,3]'
}

test_a_hostile_name_stays_text() {
	local command

	mklog hostile.rtm <<- 'END'
		0 cpu0 context tid=10 pid=10 comm=\x1b[2J\xff"\x0a\xc2\x9b
		1ms cpu0 sigrecv sig=2
	END
	for command in dump stats 'dump --json' 'stats --json' ''; do
		# shellcheck disable=SC2086 # several words
		rtview $command hostile.rtm > out
		iconv -f UTF-8 -t UTF-8 out > /dev/null
		equal "$(LC_ALL=C grep -cP '\x1b|\xc2\x9b' out)" 0
	done
	expect hostile '.[0].comm' '"\u001b[2J\ufffd\"\n\u009b"'
}

test_a_cut_log_is_read_with_a_warning() {
	story
	head -c $(($(stat -c %s story.rtm) - 1)) story.rtm > cut.rtm
	exits 0 rtview dump cut.rtm
	contains said 'cut.rtm is cut short'
	equal "$(< out)" "$(rtview dump story.rtm)"
	exits 1 rtview check --json cut.rtm
	equal "$(jq -c '[.ok, .cut]' out)" '[false,true]'
}

test_a_damaged_chunk_is_skipped_and_unknown() {
	local at

	story
	at=$(LC_ALL=C grep -abo bash story.rtm | tail -1)
	printf c | dd of=story.rtm bs=1 seek="${at%:*}" conv=notrunc status=none
	exits 0 rtview stats --json story.rtm
	contains said 'damaged: skipped 1 chunk'
	equal "$(jq -c '[.events, .cpus[1].lost_ns + .cpus[1].unknown_ns >= 1500000]' out)" '[6,true]'
	exits 1 rtview check story.rtm
}

test_check_finds_an_event_that_nobody_counted() {
	mklog short.rtm <<- 'END'
		0 cpu0 context tid=0
		1ms cpu0 sigrecv sig=2
		2ms note total cpu=0 produced=2 dropped=0
	END
	exits 1 rtview check short.rtm
	contains out 'CPU 0 produced 2 events and dropped 0, but the log has 1'
}

test_another_file_is_refused_by_name() {
	story
	refuses 1 'cannot open none.rtm: No such file' rtview dump none.rtm
	: > empty.rtm
	refuses 1 'empty.rtm is empty' rtview empty.rtm
	refuses 1 'is a program' rtview stats /bin/sh
	echo 'Dear reader' > letter.rtm
	refuses 1 'letter.rtm is not' rtview check letter.rtm
	sed 's/\r$//' story.rtm > text-mode.rtm
	refuses 1 'text mode' rtview dump text-mode.rtm
	printf '\2' | dd of=story.rtm bs=1 seek=12 conv=notrunc status=none
	refuses 1 'format version 2' rtview dump story.rtm
}

test_misuse_is_named() {
	story
	refuses 2 'name a log' rtview
	refuses 2 "unknown command 'dupm'" rtview dupm story.rtm
	refuses 2 'unknown option --frob' rtview dump --frob story.rtm
	refuses 2 "not 'noon'" rtview dump --from noon story.rtm
	refuses 2 'is after' rtview dump --from 2 --to 1 story.rtm
	refuses 2 'convert needs -o' rtview convert story.rtm
	refuses 2 '--cpu' rtview dump --cpu x story.rtm
	refuses 1 "no thread 'zsh'" rtview dump --thread zsh story.rtm
}

test_output_that_cannot_be_written_fails() {
	story
	refuses 1 'No space left' sh -c 'rtview dump story.rtm > /dev/full'
}

test_a_log_comes_down_a_pipe() {
	story
	equal "$(rtview dump - < <(cat story.rtm))" "$(rtview dump story.rtm)"
	equal "$(rtview dump - < story.rtm)" "$(rtview dump story.rtm)"
	refuses 1 'standard input is empty' rtview dump - < <(:)
}

test_a_switch_that_is_no_cpus_is_only_counted() {
	printf '%s\n' '1ms daemon switch next=10' '2ms user10.10 switch next=11' | mklog odd.rtm
	rtview stats --json odd.rtm | jq -e '.by_event.TSTAMP_EV_SWITCH == 2'
}

test_a_context_in_the_middle_of_a_rename_does_not_undo_it() {
	mklog a.rtm <<- EOF
		0 cpu0 context tid=10 pid=10 comm=old
		1ms cpu0 rename target=10 comm=new
		2ms cpu0 context tid=10 pid=10 comm=old
		3ms cpu0 sigsend target=10 sig=10
		4ms cpu0 context tid=10 pid=10 comm=other
		5ms cpu0 sigsend target=10 sig=10
		6ms cpu0 context tid=10 pid=10 comm=new
		7ms cpu0 sigsend target=10 sig=10
		8ms cpu0 rename target=10 comm=last
		2000ms cpu0 context tid=10 pid=10 comm=new
		2001ms cpu0 sigsend target=10 sig=10
	EOF
	equal "$(rtview dump --json a.rtm | jq -sc 'map(select(.args.sig).comm)')" \
		'["new","other","new","new"]'
}
