# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2016 # run sets top; $ is also jq's
# What each format says, on the logs of export.sh.

# Prints each event's name and tid.
ctf_names() {
	sed -E 's/^[^ ]+ [^ ]+ ([^ ]+): .*\{ tid = ([-0-9]+), pid = [-0-9]+, procname.*/\1 \2/' | xargs
}

test_ctf_has_lttngs_names_and_values() {
	workday
	ctf_agrees day.rtm
	contains out.ctf/metadata '^/\* CTF 1.8 \*/$' 'domain = "kernel"' 'tracer_name = "lttng-modules"'
	contains ctf.txt \
		'^\[0*1000001000000\] test sched_switch: \{ cpu_id = 0 \}.* prev_tid = 0, prev_prio = 20, prev_state = 0, next_comm = "servo", next_tid = 10, next_prio = -81, .*"fifo"' \
		'prev_comm = "hog", prev_tid = 20, prev_prio = 20, prev_state = 0, .*rtmon_prev_state = \( "preempted"' \
		'prev_tid = 10, prev_prio = -81, prev_state = 64' 'prev_state = 1, .*"idle"' 'prev_state = 2, .*"io"' \
		'sched_waking: .* comm = "servo", tid = 10, prio = -81, target_cpu = 0, rtmon_by = \( "hardirq"' \
		'sched_process_fork: .* parent_tid = 10, parent_pid = 10, child_comm = "servo", child_tid = 11, child_pid = 10' \
		'sched_process_exit: .* tid = 10, rtmon_code = 3, rtmon_signal = -1' \
		'sched_process_free: .*"added".* tid = 11 \}' \
		'irq_handler_entry: .* irq = 9, name = "eth0"' 'irq_softirq_exit: .* vec = 3' \
		'x86_irq_vectors_local_timer_entry: .* vector = 236' \
		'syscall_entry_read: .*\[0\] = 0x3, \[1\] = 0xFFFFFFFF81000000' 'syscall_exit_write: .* ret = -11' \
		' syscall_exit_nanosleep: ' ' compat_syscall_entry_getpid: ' \
		'statedump_process_state: .* tid = 20, pid = 20, ppid = 1, name = "hog", status = 6' \
		'statedump_process_state: .* name = "servo", status = 5' \
		'TSTAMP_USER_EVENT: .*"user".* id = 7, .*\[3\] = 0xFFFFFFFFFFFFFFFF' \
		'TSTAMP_USER_COUNTER: .* value = -4, name = "depth"'
	equal "$(grep -c ' TSTAMP_EV_INTREXIT: .*name = "eth0"' ctf.txt)" 2
}

test_ctf_dates_its_losses() {
	workday
	rtview convert day.rtm -o out.ctf
	babeltrace2 --clock-seconds out.ctf 2> said > /dev/null
	contains said 'discarded 5 events between \[1000.006000000\] and \[1000.008000000\].*channel0_0' \
		'discarded 2 events between \[1000.008500000\] and \[1000.008700000\].*no_cpu'
}

test_ctf_says_what_an_imported_log_does_not_know() {
	sparse_import
	ctf_agrees sparse.rtm
	contains ctf.said 'discarded 1 packet'
	contains ctf.txt 'TSTAMP_EV_DROPPED: .* count = -1' 'tid = 11, prio = -1, target_cpu = -1, rtmon_by = \( "unknown"' \
		' syscall_entry_unknown: .* pid = -1' 'irq_handler_entry: .* irq = -1, name = "Rescheduling"' \
		'TSTAMP_UNKNOWN: .* name = "workqueue_start".*\{ name = "k", value = "v\\"" \}.*\{ name = "n", value = "1" \}'
}

test_ctf_shows_damage_as_a_lost_packet() {
	local at

	story
	at=$(LC_ALL=C grep -abo bash story.rtm | tail -1)
	printf c | dd of=story.rtm bs=1 seek="${at%:*}" conv=notrunc status=none
	all_agree story.rtm 2> said
	contains ctf.said 'discarded 1 packet.*channel0_1'
	equal "$(in_chrome 'slices("losses") | map(.args.count)')" '[5,null]'
}

test_a_cut_of_ctf_begins_with_what_was_under_way() {
	workday
	ctf_agrees day.rtm --from 0.00325
	equal "$(grep '"added"' ctf.txt | grep 'cpu_id = 0' | grep -vE 'statedump|free' | ctf_names)" \
		'sched_switch 0 TSTAMP_EV_SYSCALL_BEGIN 30 irq_softirq_entry 10 irq_handler_entry 10 TSTAMP_USER_COUNTER 10 TSTAMP_USER_SPAN_BEGIN 10 syscall_entry_write 10'
	contains ctf.txt '^\[0*1000003250000\] test sched_switch: \{ cpu_id = 0 .*next_tid = 10, next_prio = -81' \
		'^\[0*1000003250000\] test sched_switch: \{ cpu_id = 1 .*next_comm = "hog"' \
		'TSTAMP_EV_SYSCALL_END: .*"reader".* name = "read"'
}

test_perfetto_has_ftraces_names_and_values() {
	workday
	perfetto_agrees day.rtm
	equal "$(in_perfetto '.[0] | [.sysname, .release, .machine]')" '["Linux","6.1.0-rt","x86_64"]'
	equal "$(in_perfetto 'kind("sched_switch") | map(select(.prev_pid > 0) | [.prev_comm, .prev_prio, .prev_state])')" \
		'[["reader",120,2],["hog",120,256],["servo",19,32],["servo",19,16],["reader",120,1],["reader",120,128]]'
	equal "$(in_perfetto 'kind("sched_waking") | map([.pid, .common_flags])')" '[[10,8],[11,0]]'
	equal "$(in_perfetto 'kind("irq_handler_entry") | map([.irq, .name])')" '[[-1,"local_timer"],[9,"eth0"]]'
	equal "$(in_perfetto 'kind("sys_exit") | map([.common_pid, .id, .ret])')" '[[10,1,-11],[30,0,8]]'
	equal "$(in_perfetto 'kind("signal_generate") | map([.sig, .pid])')" '[[10,11]]'
	equal "$(in_perfetto 'kind("tree") | map([.pid, .ppid, .name]) | sort')" \
		'[[10,1,"servo"],[20,1,"hog"],[30,1,"reader"]]'
	equal "$(in_perfetto 'kind("task_newtask") | map([.pid, .clone_flags])')" '[[11,65536]]'
	# The leader exits first, and is freed last.
	equal "$(in_perfetto 'kind("sched_process_free") | map([.pid, .ns])')" '[[11,5300000],[10,5300000]]'
	equal "$(in_perfetto 'marks("begin") | map(.name)')" '["hog 20","cycle","SIGUSR1","sys_getpid","events lost"]'
	# Marks would take the last thread described in their sequence for their own.
	equal "$(in_perfetto '[(kind("track"), kind("mark")) | map(.sequence) | unique]')" '[[2],[1]]'
	equal "$(in_perfetto 'marks("counter") | map(.value)')" '[-4]'
	equal "$(in_perfetto 'map(select(.name == "added switch") | .ns)')" '[6000000,8000000]'
}

test_perfetto_gets_the_states_that_an_old_kernel_had() {
	mklog old.rtm <<- 'END'
		fact kernel 4.9.0
		0 cpu0 context tid=10 pid=10
		1ms cpu0 switch next=11 prev_state=preempted
		2ms cpu0 switch next=10 prev_state=idle
	END
	perfetto_agrees old.rtm
	equal "$(in_perfetto 'kind("sched_switch") | map(.prev_state)')" '[0,1]'
}

test_perfetto_ends_a_slice_whose_tid_an_exec_changed() {
	mklog exec.rtm <<- 'END'
		0 note task tid=10 pid=10 comm=main state=sleeping
		0 note task tid=11 pid=10 comm=worker state=sleeping
		0 cpu0 context tid=0
		1ms cpu0 switch next=11 prev_state=runnable
		2ms cpu0 context tid=10 pid=10 comm=new
		2ms cpu0 exec old_tid=11 path=/new
		3ms cpu0 switch next=0 prev_state=sleeping
		4ms cpu0 switch next=10 prev_state=runnable
		5ms end
	END
	chrome_agrees exec.rtm
	export_as out.pftrace exec.rtm
	read_perfetto out.pftrace
	equal "$(in_perfetto 'kind("sched_switch") | map([.prev_pid, .next_pid])')" '[[0,11],[11,0],[0,10]]'
}

test_perfetto_ends_a_call_that_a_loss_takes_at_once() {
	mklog lost.rtm <<- 'END'
		fact cpus 0-1
		fact arch x86_64
		0 cpu0 context tid=0
		0 cpu1 context tid=10 pid=10 comm=app
		1ms cpu1 syscall_begin nr=0
		1ms cpu1 dropped count=1 to_ns=2ms
		3ms end
	END
	perfetto_agrees lost.rtm
	equal "$(in_perfetto 'kind("sys_exit") | map([.cpu, .ns, .ret])')" '[[1,1000000,null]]'
}

test_perfetto_has_samples_with_named_stacks() {
	mklog samples.rtm <<- 'END'
		0 note sampler sampler=0 period=1000 counters=cycles+instructions
		0 note kernel_object object=0 name=kernel
		0 note kernel_symbol start=0x1000 size=256 name=inner
		0 note kernel_symbol start=0x2000 size=256 name=outer
		0 note stack stack=1 kernel_frames=2 frames=0x1010,0x2010
		1ms sampler0 sample_kernel tid=11 pid=10 address=0x1010 stack=1
		2ms sampler0 sample_kernel tid=11 pid=10 address=0x1010 stack=1
	END
	perfetto_agrees samples.rtm
	equal "$(in_perfetto 'kind("defaults") | map([.name, .period])')" '[["cycles",1000]]'
	equal "$(in_perfetto 'kind("sample") | [map([.tid, .count]), (map(.stack) | unique) == [.[0].stack_id]]')" \
		'[[[11,1000],[11,2000]],true]'
	# Each is named once, and a stack lists the outermost first.
	equal "$(awk '$1 == "function_id:" { id = $2 } $1 == "function:" { name[id] = $2; printf "%s ", $2 }
		$1 == "frame_id:" { id = $2 } $1 == "of_function:" { frame[id] = name[$2] }
		$1 == "of_frame:" { printf "%s ", frame[$2] }' perfetto.txt | xargs)" 'inner outer outer inner'
}

test_chrome_has_slices_counters_and_instants() {
	workday
	chrome_agrees day.rtm
	equal "$(in_chrome 'slices("interrupts") | brief')" \
		'[["local_timer",900000,70000],["NET_RX",3100000,300000],["eth0",3200000,100000]]'
	equal "$(in_chrome 'slices("system calls") | map([.name, .args.error, .args.unfinished])')" \
		'[["read",null,null],["write","EAGAIN",null],["getpid",null,true]]'
	equal "$(in_chrome 'slices("spans") + slices("signal handlers") + slices("losses") | brief')" \
		'[["cycle",2500000,1500000],["SIGUSR1",4600000,100000],["events lost",6000000,2000000]]'
	equal "$(in_chrome 'slices("found running") | brief | map(select(.[2] > 0)) | sort')" \
		'[["hog 20",0,4400000],["idle",100000,100000],["reader 30",8000000,1000000]]'
	equal "$(in_chrome 'map(select(.ph == "C") | [.pid, .name, .args.value])')" '[[10,"depth",-4]]'
	equal "$(in_chrome 'map(select(.name == "TSTAMP_USER_EVENT") | [.ph, .tid, .args.id, .args.qual])')" \
		'[["i",10,7,"0x1 0x2 0x3 0xffffffffffffffff"]]'
	equal "$(in_chrome 'map(select(.ph == "M" and .pid == 10) | .args.name) | unique')" \
		'["servo","servo 10: spans","servo 10: system calls","servo 11: signal handlers"]'
}

test_a_cut_of_chrome_clips_its_slices_and_says_so() {
	workday
	chrome_agrees day.rtm --from 0.00325 --to 0.00335
	equal "$(in_chrome 'slices("interrupts") + slices("spans") + slices("found running")
		| map([.name, (.dur | ns), .args.began_earlier, .args.unfinished])')" \
		'[["NET_RX",100000,true,true],["eth0",50000,true,null],["cycle",100000,true,true],["servo 10",100000,null,null],["hog 20",100000,null,null]]'
	equal "$(in_chrome 'map(select(.ph == "C") | [.ts, .args.value])')" '[[3250,-4]]'
}

test_a_softirq_that_sleeps_is_exported_in_parts() {
	mklog rt.rtm <<- 'END'
		fact cpus 0-1
		0 note label label=1 kind=softirq vector=3 name=NET_RX
		0 cpu0 context tid=10 pid=10 comm=irq/9
		0 cpu1 context tid=0
		1ms cpu0 intrentry name=1
		2ms cpu0 switch next=0 prev_state=blocked
		3ms cpu1 switch next=10 prev_state=runnable
		4ms cpu1 intrexit name=1
		5ms end
	END
	all_agree rt.rtm
	equal "$(in_chrome 'slices("interrupts") | brief')" '[["NET_RX",1000000,1000000],["NET_RX",3000000,1000000]]'
	all_agree rt.rtm --from 0.0025
}

test_csv_has_numbers_and_text_in_columns_of_their_own() {
	workday
	csv_agrees day.rtm
	equal "$(grep -vc $'\r$' out.csv || true)" 0
	equal "$(in_csv "select host, seq, ns, unix_ns, cpu, tid, pid, comm, context, other_tid, other_comm,
		duration_ns, arg_next_prio, arg_next_policy from events where ns = '1000000'")" \
		'test|8|1000000|1000001000000|0|0|0|idle|task|10|servo|50000|19|fifo'
	equal "$(in_csv "select arg_id, arg_qual, arg_qual ->> 2 from events where event = 'TSTAMP_USER_EVENT'")" '7|[1,2,3,-1]|3'
	equal "$(in_csv "select printf('%x', arg_args ->> 1) from events where ns = '300000'")" ffffffff81000000
	equal "$(in_csv "select arg_name, arg_ret, arg_error, duration_ns from events where ns = '3500000'")" \
		'write|-11|EAGAIN|500000'
}

test_csv_has_the_same_columns_for_every_log() {
	workday
	sparse_import
	rtview convert day.rtm -o day.csv
	rtview convert sparse.rtm -o out.csv --redact
	equal "$(head -1 out.csv)" "$(head -1 day.csv)"
	equal "$(head -1 out.csv | tr ',\r' '\n' | sort | uniq -d)" ""
	equal "$(in_csv "select arg_count = '', pid = '' from events where event = 'TSTAMP_EV_DROPPED'")" '1|1'
}

test_csv_keeps_formulas_as_text() {
	hostile_names
	csv_agrees hostile.rtm
	equal "$(in_csv 'select distinct host from events')" "'=h\"o\\st"
	equal "$(in_csv "select comm from events where seq = '1'")" 'a,"b"\x0a\xff\x1b[2J'
	equal "$(in_csv "select arg_name, arg_value from events where event like 'TSTAMP_USER%'")" \
		"' @SUM(A1)\\x0d|"$'\n'"''é\\u202e|0"$'\n'"'＝1|-1"
	mklog formulas.rtm <<- 'END'
		1ms cpu0 context tid=10 pid=10 comm==1+1
		1ms cpu0 idle_exit
		2ms cpu0 rename target=10 comm=+1
		3ms cpu0 rename target=10 comm=-1
		4ms cpu0 rename target=10 comm=\x09=1
	END
	csv_agrees formulas.rtm
	equal "$(in_csv "select group_concat(comm, ' ') from events")" "'=1+1 '+1 '-1 \\x09=1"
}

# Prints the manual's block of code number $2 in the language $1.
manual_block() {
	awk -v wanted="$2" '/^```/ { inside = $0 == "```'"$1"'" && ++count == wanted; next } inside' "$top/doc/reference/export.md"
}

test_the_manuals_queries_run_as_printed() {
	workday
	sparse_import
	mv day.rtm arm.rtm
	mv sparse.rtm gantry.rtm
	manual_block sh 1 | bash -e
	equal "$(grep -c '^```sql' "$top/doc/reference/export.md")" 5
	equal "$(manual_block sql 1 | sqlite3 fleet.db)" 'test|servo|2|100000'$'\n''test|hog|1|900000'
	equal "$(manual_block sql 2 | sqlite3 fleet.db | head -2)" 'test|NET_RX|1|300000'$'\n''test|eth0|1|100000'
	equal "$(manual_block sql 3 | sqlite3 fleet.db)" 'test|hog|servo|1'
	equal "$(manual_block sql 4 | sqlite3 fleet.db)" 'test|servo|write|EAGAIN|1'
	equal "$(manual_block sql 5 | sqlite3 fleet.db)" 'test|3|7'
}
