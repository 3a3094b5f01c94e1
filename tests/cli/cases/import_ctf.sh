# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2034 # run sets top; the makers read order
# CTF as LTTng and perf write it.

# shellcheck source=tests/cli/import/makers.sh
. "$top/tests/cli/import/makers.sh"

# lttng_kernel MINOR RELEASE
lttng_kernel() {
	echo "env hostname = \"board\"; domain = \"kernel\"; kernel_release = \"$2\";"
	echo "env tracer_name = \"lttng-modules\"; tracer_major = 2; tracer_minor = $1;"
}

lttng_user() {
	echo 'env hostname = "board"; domain = "ust"; tracer_name = "lttng-ust";'
}

# lttng_switch TIME PREV STATE NEXT [LONG]: each task is called after its tid.
lttng_switch() {
	echo "$1 sched_switch comm:prev_comm=t$2 s32:prev_tid=$2 s32:prev_prio=20" \
		"${5:-s64}:prev_state=$3 comm:next_comm=t$4 s32:next_tid=$4 s32:next_prio=-51"
}

# ctf_log NAME: the trace NAME, made from standard input, becomes the log for `expect`.
ctf_log() {
	mkctf "$1"
	ctf_convert "$1"
}

ctf_convert() {
	rtview convert "$1" -o "$1.rtm" 2> "$1.said"
}

# The log has as many events as babeltrace2 finds, and its losses.
same_count_as_babeltrace() {
	equal "$(rtview stats --json "$1" 2> /dev/null | jq '.events - (.by_event.TSTAMP_EV_DROPPED // 0)')" \
		"$(babeltrace2 "$1" 2> /dev/null | wc -l)"
}

lttng_story() {
	cat <<- END
		$(lttng_kernel 13 6.1.0-rt)
		clock offset_s = 1700000000;
		declare typedef x64 six[6];
		stream channel0_1 1
		packet 5000 9000
		5000 lttng_statedump_process_state s32:tid=12 s32:pid=10 comm:name=t12 s32:type=0 s32:status=5
		5001 lttng_statedump_block_device u32:dev=0x800000 str:diskname=sda
		5010 timer_hrtimer_start x64:hrtimer=0xabc s64:expires=5050 s64:softexpires=5040
		5100 x86_irq_vectors_local_timer_entry s32:vector=236
		5110 timer_hrtimer_expire_entry x64:hrtimer=0xabc s64:now=5105
		5120 sched_waking comm:comm=t12 s32:tid=12 s32:prio=-51 s32:target_cpu=1
		5130 x86_irq_vectors_local_timer_exit s32:vector=236
		5140 irq_softirq_entry u32:vec=3
		5150 irq_softirq_exit u32:vec=3
		$(lttng_switch 6000 0 0 12)
		6100 syscall_entry_openat s32:dfd=5 str:filename=abc s32:flags=0
		6200 syscall_exit_openat s64:ret=-2
		6300 compat_syscall_entry_newuname
		6310 compat_syscall_exit_newuname s64:ret=0 x32:name=0x1000
		6400 syscall_entry_unknown s32:id=39 six:args=x64/1,x64/2,x64/3,x64/4,x64/5,x64/6
		6410 syscall_exit_unknown s32:id=39 s64:ret=10
		6500 block_rq_issue u32:dev=0x800000 u64:sector=8 u32:nr_sector=2 u32:rwbs=0x21
		6600 sched_pi_setprio comm:comm=t12 s32:tid=12 s32:oldprio=-51 s32:newprio=-81
		6700 sched_process_fork s32:parent_tid=12 s32:parent_pid=10 comm:child_comm=t12 s32:child_tid=13 s32:child_pid=10
		6800 sched_process_fork s32:parent_tid=12 s32:parent_pid=10 comm:child_comm=t12 s32:child_tid=14 s32:child_pid=14
		6900 lttng_logger str:msg=C|10|depth|4
		$(lttng_switch 7000 12 256 14)
		7100 sched_process_exec str:filename=/bin/ls s32:tid=14 s32:old_tid=14
		7200 x86_exceptions_page_fault_user x64:address=0x1000 x64:ip=0x2000
	END
}

test_ctf_of_lttng_becomes_our_events() {
	lttng_story | ctf_log story
	[[ ! -s story.said ]]
	same_count_as_babeltrace story
	expect story 'ev("UNKNOWN") | map(.args.name)' \
		'["lttng_statedump_process_state", "lttng_statedump_block_device", "timer_hrtimer_start"]' \
		'ev("TIMER") | map(.args | [.late_ns, .slack_ns])' '[[70, 10]]' \
		'ev("WAKING") | map(.args | [.target, .prio])' '[[12, 49]]' \
		'ev("INTREXIT") | map(.args.name)' '["local_timer", "NET_RX"]' \
		'ev("SWITCH") | map([.ns, .cpu, .pid] + (.args | [.prev_state, .prev_prio, .next_prio]))' \
		'[[1000, 1, 0, "runnable", 120, 49], [2000, 1, 10, "preempted", 120, 49]]' \
		'ev("SYSCALL_BEGIN") | map(.args | [.name, (.args | length)])' \
		'[["openat", 1], ["uname", 0], ["getpid", 6]]' \
		'ev("SYSCALL_END") | map(.args | [.ret, .duration_ns])' '[[-2, 100], [0, 10], [10, 10]]' \
		'ev("DISK_ISSUE") | map(.args | [.device, .direction, .bytes])' '[["sda", "write", 1024]]' \
		'ev("BOOST") | map(.args | [.old_prio, .new_prio])' '[[49, 19]]' \
		'ev("FORK") | map(.args | [.child, .thread])' '[[13, true], [14, false]]' \
		'ev("USER_COUNTER") | map([.tid, .args.name, .args.value])' '[[12, "depth", 4]]' \
		'ev("FAULT") | map([.tid, .pid, .comm])' '[[14, 14, "ls"]]'
	rtview stats --json story | jq -e '.start_monotonic_ns == "5000"'
	rtview convert story -o story.text --format text
	contains story.text 'host.*board' 'kernel.*6\.1\.0-rt' 'arch.*x86_64' 1700000000000005000
}

test_ctf_is_the_same_in_either_byte_order_and_by_any_of_its_names() {
	local name

	lttng_story | mkctf little
	order=be
	lttng_story | mkctf deep/in/big
	! cmp -s little/channel0_1 deep/in/big/channel0_1 || fail "the byte order changes nothing"
	rtview dump --json little > expected
	for name in deep deep/in/big/ little/metadata deep/in/big/channel0_1; do
		rtview dump --json "$name" | cmp - expected
	done
}

test_ctf_of_old_lttng_has_other_names_priorities_and_states() {
	ctf_log old <<- END
		$(lttng_kernel 4 3.10.31)
		stream channel0_0 0
		packet 100 900
		100 sched_wakeup comm:comm=t7 s32:tid=7 s32:prio=9 s32:success=1 s32:target_cpu=0
		110 sched_wakeup comm:comm=t8 s32:tid=8 s32:prio=120 s32:success=1 s32:target_cpu=0
		120 sched_wakeup comm:comm=t9 s32:tid=9 s32:prio=9 s32:success=1 s32:target_cpu=0
		130 softirq_entry u32:vec=1
		140 softirq_exit u32:vec=1
		$(lttng_switch 200 0 0 7 s32)
		210 sys_arm_fadvise64_64 s32:fd=3
		250 exit_syscall s32:ret=-22
		260 sys_getuid16
		270 exit_syscall s32:ret=0
		280 sys_exit s32:error_code=1
		$(lttng_switch 300 7 64 8 s32)
		$(lttng_switch 400 8 1024 9 s32)
		$(lttng_switch 500 9 512 8 s32)
		$(lttng_switch 600 8 130 0 s32)
	END
	expect old 'ev("WAKING") | map(.args.prio)' '[null, 120, 9]' \
		'ev("INTRENTRY") | map(.args.name)' '["TIMER"]' \
		'ev("SYSCALL_BEGIN") | map(.args.name)' '["arm_fadvise64_64", "getuid", "exit"]' \
		'ev("SYSCALL_END") | map(.args | [.name, .error, .duration_ns])' \
		'[["arm_fadvise64_64", "EINVAL", 40], ["getuid", null, 10]]' \
		'ev("SWITCH")[1:] | map(.args.prev_state)' '["dead", "preempted", "parked", "blocked"]'
}

test_ctf_states_are_read_by_the_kernel_and_the_tracer() {
	local states time

	for states in '64 128 16' '1026 128 4096'; do
		time=0
		{
			lttng_kernel 10 4.15.0
			echo 'stream channel0_0 0'
			echo 'packet 0 9'
			for state in $states; do
				lttng_switch $((++time)) "$time" "$state" $((time + 1))
			done
		} | ctf_log "${states%% *}"
	done
	expect 64 'map(.args.prev_state)' '["parked", "idle", "dead"]'
	expect 1026 'map(.args.prev_state)' '["idle", "dead", "preempted"]'
}

test_ctf_events_with_no_entry_keep_all_their_fields() {
	ctf_log odd <<- END
		declare typedef enum : u8 { RED = 1, WARM = 1 ... 2 } hue;
		declare typedef enum : u8 { TEXT, NUMBER } kind;
		declare typedef floating_point { exp_dig = 11; mant_dig = 53; align = 8; } real;
		declare typedef struct { kind tag; variant <tag> { str TEXT; s8 NUMBER; } of; u8 n; x16 list[n]; } nest;
		context s32:ip
		hertz 1000
		stream a 0
		packet 1 9
		1 app:tick 7 hue:a=u8/1 hue:b=u8/9 real:c=u64/0x3fb999999999999a nest:d=u8/1,s8/-3,u8/2,u16/10,u16/11 str:e=a~b=c
		2 sched_switch 7 s32:thread=1
		3 wide 7 $(printf 'u8:f%d=1 ' {1..130})
	END
	expect odd 'map([.ns, .args.name])' '[[0, "app:tick"], [1e6, "sched_switch"], [2e6, "wide"]]' \
		'.[0].args.fields' '{a: "RED|WARM (1)", b: "9", c: "0.1", e: "a b=c", "context.ip": "7",
			d: "{tag=NUMBER (1), of=-3, n=2, list=[0xa, 0xb]}"}' \
		'.[2].args.fields | [.f127, .more]' '["1", "{f128=1, f129=1, f130=1}"]'
}

test_ctf_losses_become_k15() {
	ctf_log lossy <<- END
		$(lttng_kernel 13 6.1.0)
		stream channel0_2_0 2
		packet 100 200
		$(lttng_switch 100 0 0 7)
		packet 200 300 5
		packet 300 400 5
		$(lttng_switch 350 7 1 8)
		stream channel0_2_1 2 4
		packet 600 700 5
		$(lttng_switch 650 9 1 0)
		stream channel0_3_0 3 7
		packet 150 160 40
	END
	contains lossy.said 'does not count the events of 2 of its losses'
	expect lossy 'ev("DROPPED") | map([.cpu] + (.args | [.count, .from_ns, .to_ns]))' \
		'[[3, null, 50, 60], [2, 5, 100, 200], [2, null, 300, 500]]'
	rtview check lossy
	equal "$(rtview stats --json lossy | jq -c '[.dropped, (.threads[] | select(.tid == 7).run_ns)]')" \
		'[5,100]'
}

test_ctf_time_that_steps_back_loses_no_event() {
	ctf_log back <<- END
		stream a 0
		packet 100 900
		100 one
		500 two
		400 three
		stream b 1
		packet 100 900
		450 four
	END
	expect back 'map([.args.name, .ns])' '[["one", 0], ["four", 350], ["two", 400], ["three", 400]]'
}

# Thread 1 of a container is the kernel's 500; 20 is not in one.
test_lttng_puts_no_argument_in_the_place_of_another() {
	ctf_log calls <<- END
		$(lttng_kernel 13 6.1.0)
		stream channel0_0 0
		packet 1000 9000
		$(lttng_switch 1000 0 0 12)
		2000 syscall_entry_read u32:fd=3 u64:count=16
		3000 syscall_entry_write u32:fd=3 x64:buf=0x1000 u64:count=16
		4000 syscall_entry_poll s32:timeout_msecs=5 u32:nfds=1
		5000 compat_syscall_entry_rt_sigprocmask s32:how=2 x32:nset=0x1000 u32:sigsetsize=8
		6000 sys_read u32:fd=3 x64:buf=0x1000 u64:count=16
	END
	expect calls 'ev("SYSCALL_BEGIN") | map(.args.args // [] | map(number))' \
		'[[3], [3, 4096, 16], [], [2, 4096], [3, 4096, 16]]'
}

user_story() {
	cat <<- END
		$(lttng_user)
		context s32:vtid s32:vpid comm:procname
		stream channel0_0 0
		packet 100 900
		210 lttng_ust_cyg_profile:func_entry 1 1 boxed x64:addr=0x4010 x64:call_site=1
		220 lttng_ust_tracef:event 1 1 boxed str:msg=B|1|text
		250 lttng_ust_cyg_profile:func_exit 1 1 boxed x64:addr=0x4010 x64:call_site=1
		310 lttng_ust_tracelog:TRACE_ERR 20 20 t20 s32:line=8 str:file=a.c str:func=main str:msg=oh
		410 app:moved 20 20 t20
		packet 900 950 3
	END
}

test_ctf_user_events_belong_to_their_threads() {
	user_story | ctf_log user
	expect user '.[:5] | map([.cpu, .tid, .pid, .comm]) | unique' '[[0, 1, 1, "boxed"], [0, 20, 20, "t20"]]' \
		'ev("USER_MARK") | map(.args.name)' '["B|1|text", "ERR a.c:8 main: oh"]'
	rtview stats --json user | jq -e '.dropped == 3 and (.spans | map([.name, .max_ns])) == [["0x4010", 40]]'
	ctf_log bare <<- END
		$(lttng_user)
		env vpid = 30; procname = "app";
		stream channel0_0 0
		packet 1 9
		1 lttng_ust_cyg_profile:func_entry x64:addr=0x4010
	END
	expect bare 'map([.event, .tid, .pid])' '[["TSTAMP_UNKNOWN", null, 30]]'
}

test_ctf_session_gives_user_events_the_kernels_tids() {
	local boot='clock uuid = "5a71a43c-1390-4365-9baf-111c565e78c3";'

	{ user_story && echo "$boot offset = 1000070;"; } | mkctf session/ust/uid/0/64-bit
	mkctf session/kernel <<- END
		$(lttng_kernel 13 6.1.0)
		$boot offset = 1000000;
		stream channel0_0 0
		packet 100 2000
		$(lttng_switch 200 0 0 500)
		$(lttng_switch 300 500 1 20)
		$(lttng_switch 400 20 0 21)
		$(lttng_switch 2000 21 1 0)
	END
	ctf_convert session
	expect session 'map(select(.event | test("USER|UNKNOWN")) | [.ns, .tid])' \
		'[[10, 500], [20, 500], [50, 500], [110, 20], [210, 20]]'
	# Neither the program's loss nor its stale CPU takes the CPU from 21.
	equal "$(rtview stats --json session | jq -c '[.dropped, (.threads | map([.tid, .run_ns]) | sort)]')" \
		'[3,[[20,100],[21,1600],[500,100]]]'
}

test_ctf_chunks_of_one_trace_join_and_other_traces_do_not() {
	local chunk

	for chunk in 1 2; do
		mkctf "rotated/archives/$chunk/kernel" <<- END
			$(lttng_kernel 13 6.1.0)
			trace uuid = "5a71a43c-1390-4365-9baf-111c565e78c3";
			stream channel0_0 0 $chunk
			packet ${chunk}00 $((chunk + 1))00
			$(lttng_switch "${chunk}50" "$chunk" 1 $((chunk + 1)))
		END
	done
	ctf_convert rotated
	expect rotated 'map([.event, .tid])' '[["TSTAMP_EV_SWITCH", 1], ["TSTAMP_EV_SWITCH", 2]]'
	lttng_story | mkctf rotated/other
	refuses 1 'two recordings of a kernel, in ./archives/1/kernel/ and ./other/' rtview dump rotated
	lttng_story | mkctf fleet/a
	user_story | sed s/board/desk/ | mkctf fleet/b
	refuses 1 'traces of two machines' rtview dump fleet
}

# perf_tracepoint TIME EVENT TID FLAGS
perf_tracepoint() {
	echo "$1 $2 x64:perf_ip=1 s32:perf_tid=$3 s32:perf_pid=10 u32:common_flags=$4 s32:common_pid=$3"
}

test_ctf_of_perf_becomes_our_events_and_samples() {
	local sample='s32:perf_tid=12 s32:perf_pid=10 u64:perf_period=250 chain:perf_callchain'

	ctf_log perf <<- END
		env host = "desk"; release = "6.1.0"; machine = "aarch64"; tracer_name = "perf"; domain = "kernel";
		declare typedef x64 two[2]; typedef x64 chain[4];
		stream perf_stream_0 0
		packet 0 0
		0 perf_comm u32:pid=10 u32:tid=12 str:comm=loop
		stream perf_stream_1 1
		packet 7000 8000
		$(perf_tracepoint 7000 sched:sched_waking 12 8) str:comm=hog s32:pid=20 s32:prio=120 s32:target_cpu=1
		$(perf_tracepoint 7100 raw_syscalls:sys_enter 12 0) x64:id=63 two:args=x64/3,x64/4
		7200 raw_syscalls:sys_exit x64:perf_ip=1 s32:perf_tid=12 s32:perf_pid=10 x64:id=63 x64:ret=-11
		7300 cycles:P x64:perf_ip=0x4010 $sample=x64/-512,x64/0x4010,x64/0x4020,x64/0x4030
		7400 cycles:P x64:perf_ip=-8192 $sample=x64/-128,x64/-8192,x64/-512,x64/0x4020
		$(perf_tracepoint 7500 nmi:nmi_handler 12 64) s64:delta_ns=50
		$(perf_tracepoint 7600 sched:sched_switch 12 0) str:prev_comm=loop s32:prev_pid=12 s32:prev_prio=49 x64:prev_state=64 str:next_comm=hog s32:next_pid=20 s32:next_prio=120
	END
	same_count_as_babeltrace perf
	expect perf 'distinct([.tid, .pid, .comm])' '[[12, 10, "loop"]]' \
		'ev("UNKNOWN") | map([.ns, .cpu, .args.name])' '[[0, null, "perf_comm"], [500, 1, "nmi:nmi_handler"]]' \
		'ev("WAKING") | map(.args)' '[{target: 20, prio: 120, target_cpu: 1, by: "hardirq"}]' \
		'ev("SYSCALL_BEGIN") | map(.args | [.name, .args])' '[["read", ["0x3", "0x4"]]]' \
		'ev("SYSCALL_END") | map(.args.error)' '["EAGAIN"]' \
		'ev("PROF_USER") + ev("PROF_KERNEL") | map([.cpu, .args.address])' \
		'[[1, "0x4010"], [1, "0xffffffffffffe000"]]' \
		'ev("SWITCH") | map(.args | [.prev_state, .prev_prio])' '[["parked", 49]]'
	rtview stats --json perf | jq -e '.start_monotonic_ns == "7000"'
	exits 0 rtview profile perf
	contains out '^2 samples, one every 250 cycles:P'
	exits 0 rtview profile --folded perf
	contains out '^loop(;\[unknown\]){3} 1$' '^loop;\[unknown\];\[kernel\]_\[k\] 1$'
}

# Two streams of three packets, each of 64 bytes and two events of 20.
sturdy() {
	local cpu at

	{
		lttng_kernel 5 3.10.0
		for cpu in 0 1; do
			echo "stream channel0_$cpu $cpu"
			for at in 1 2 3; do
				printf '%s\n' "packet ${at}00 $((at + 1))00" "${at}10 step u64:n=1" "${at}20 step u64:n=2"
			done
		done
	} | mkctf "$1"
}

# spoil FILE OFFSET
spoil() {
	printf '\x55\x55\x55\x55' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# salvaged TRACE EVENTS REGEX: it is read, with a warning that matches and nothing else's.
salvaged() {
	mkdir -p scratch
	TMPDIR=$PWD/scratch exits 0 rtview stats --json "$1"
	contains said "$3"
	equal "$(sed '/^rtview: warning: /d' said)" ''
	equal "$(jq .by_event.TSTAMP_UNKNOWN out)" "$2"
	equal "$(ls scratch)" ''
	! rtview check "$1" &> checked || fail "check passes $1"
}

test_ctf_that_is_cut_gives_every_whole_event() {
	local size

	sturdy trace
	mv trace/channel0_1 whole
	for size in 311:11 292:11 291:10 220:10 100:7 70:6; do
		head -c "${size%:*}" whole > trace/channel0_1
		salvaged trace "${size#*:}" 'cut short: the stream channel0_1 ends inside a packet'
	done
	head -c 30 whole > trace/channel0_1
	salvaged trace 6 'without channel0_1: it is cut short or damaged at the start'
	# What the CPU did after the cut is not known.
	head -c 100 whole > trace/channel0_1
	ctf_convert trace
	expect trace 'ev("DROPPED") | map([.cpu, .ns, .args.count])' '[[1, 0, null]]'
}

test_ctf_that_is_cut_leaves_no_litter_if_rtview_is_killed() {
	sturdy trace
	truncate -s 100 trace/channel0_1
	mkdir scratch
	TMPDIR=$PWD/scratch exits 143 on_write 'raise(SIGTERM)' rtview stats trace
	equal "$(ls -A scratch)" ''
}

test_ctf_export_keeps_a_flaw_and_takes_a_host() {
	{ ftrace_story; echo nonsense; } > flawed.txt
	rtview convert flawed.txt -o flawed.ctf 2> /dev/null
	exits 1 rtview check flawed.ctf
	contains out 'not all of it could be imported'
	exits 0 rtview convert flawed.ctf --host gantry -o - --format text
	contains out '^%fact host "gantry"'
}

test_ctf_that_is_damaged_gives_the_rest() {
	local offset

	sturdy magic
	spoil magic/channel0_1 104
	salvaged magic 10 'part of the stream channel0_1 is in no packet'
	sturdy event
	spoil event/channel0_0 188
	salvaged event 9 'the stream channel0_0 cannot be read beyond 3 events \(No event class'
	for offset in 72 69; do
		sturdy "time$offset"
		spoil "time$offset/channel0_0" "$offset"
		salvaged "time$offset" 12 'channel0_0 has times far from all near them \(1\)'
		equal "$(jq .to_ns out)" 220
	done
	sturdy stray
	echo 'taken on Monday, with the fan off, by the night shift, who may remember more' > stray/notes
	salvaged stray 12 'without notes: it does not begin with a packet'
	sturdy two/good
	user_story | mkctf two/bad
	truncate -s -40 two/bad/metadata
	salvaged two 12 'cannot use bad/metadata: it is cut short'
}

test_ctf_that_cannot_be_read_says_why() {
	mkdir -p nothing/below
	refuses 1 'holds no CTF trace' rtview dump nothing
	sturdy trace
	cp trace/channel0_0 stream
	refuses 1 "CTF stream without its trace's metadata" rtview dump stream
	truncate -s 900 trace/metadata
	exits 1 rtview dump trace
	contains said 'cannot use metadata: it is cut short, damaged' 'has no CTF trace that can be read'
	printf '\x1e{"type": "preamble", "version": 2}' > trace/metadata
	exits 1 rtview dump trace/metadata
	contains said 'it is CTF 2'
	# The library divides by this.
	sturdy fatal
	sed -i 's/freq = [0-9]*;//' fatal/metadata
	exits 1 rtview dump fatal
	equal "$(sed '/^rtview: /d' said)" ''
	sturdy bare
	rm bare/channel*
	refuses 1 'stream files are empty or missing' rtview dump bare
	printf '%s\n' 'stream a 0' 'packet 1 2' | mkctf quiet
	refuses 1 'has no event that can be read' rtview dump quiet
}

# The export has no births of tasks, and no stacks.
restorable() {
	rtview dump --json "$1" 2> /dev/null | jq -c 'del(.seq, .args.stack)' | sort
}

test_ctf_export_comes_back_as_the_same_events() {
	local log times='.cpus, (.threads | map([.tid, .run_ns]))'

	workday
	sparse_import
	hostile_names
	lttng_story | ctf_log lttng
	rtview convert day.rtm -o redacted.rtm --redact
	for log in day sparse hostile lttng redacted; do
		rtview convert "$log.rtm" -o "$log.ctf"
		diff <(restorable "$log.rtm") <(restorable "$log.ctf")
	done
	diff <(rtview stats --json day.rtm | jq "$times") <(rtview stats --json day.ctf | jq "$times")
}

test_ctf_export_of_every_event_comes_back() {
	every_event
	rtview convert every.rtm -o every.ctf
	# Only a label tells a tick from another entry, and no real loss ends at 0.
	diff <(restorable every.rtm | sed 's/CPUCOUNTER_INTR/INTRENTRY/; s/"to_ns":0/"to_ns":7000000/') \
		<(restorable every.ctf)
}

test_ctf_export_does_not_make_a_silent_cpu_idle() {
	mklog spin.rtm <<- 'END'
		fact cpus 0-1
		0 note task tid=20 pid=20 comm=spinner state=runnable running=1 cpu=1
		0 cpu0 context tid=0
		1ms cpu0 switch next=10 prev_state=runnable
		2ms end
	END
	rtview convert spin.rtm -o spin.ctf
	equal "$(rtview stats --json spin.ctf | jq -c '.cpus | map([.idle_ns, .unknown_ns])')" \
		'[[1000000,0],[0,2000000]]'
}

test_ctf_export_of_an_interval_starts_with_its_tasks() {
	local figures='[.events, (.threads | map(select(.run_ns > 0) | [.tid, .comm, .run_ns]) | sort)]'

	workday
	rtview convert day.rtm -o part.ctf --from 0.0015 --to 0.0043
	equal "$(rtview stats --json part.ctf | jq -c "$figures")" \
		"$(rtview stats --json day.rtm --from 0.0015 --to 0.0043 | jq -c "$figures")"
}

# LTTng 2.13 and perf 6.1 in a guest.  A program with two threads ran twice, the second
# time in a pid namespace; then `late victim absolute hog`.  perf sampled pingpong.
test_ctf_from_a_guest_is_read_and_explained() {
	tar -xzf "$top/tests/cli/import/guest-ctf.tar.gz"
	same_count_as_babeltrace lttng
	same_count_as_babeltrace perf
	equal "$(rtview why --json lttng --thread victim | jq -c '[.cause, .culprit.comm]')" \
		'["preempted","hog"]'
	ctf_convert lttng
	expect lttng 'ev("USER_MARK") | having({name: "step 2"}) | map([.tid, .pid, .comm])' \
		'[[279, 279, "app"], [282, 279, "app"], [284, 284, "app"], [287, 284, "app"]]'
	ctf_convert perf
	expect perf 'ev("PROF_USER") + ev("PROF_KERNEL") | [length, distinct(.cpu)]' '[303, [null]]'
}

test_sample_ctf_has_its_counts() {
	need_samples
	exits 0 rtview stats --json "$samples/public/bug446190"
	[[ ! -s said ]]
	equal "$(jq -c '[.events, .by_event.TSTAMP_EV_SWITCH]' out)" '[31556,1052]'
}
