# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# CTF that has more than the recording, in copies; or less, through cuts and hidden losses.

guest_ctf() {
	tar -xzf "$top/tests/cli/import/guest-ctf.tar.gz"
}

# ctf_summary TRACE: the count of its events, and the CPU of each loss.
ctf_summary() {
	rtview dump --json "$1" 2> said |
		jq -sc 'map(select(.event == "TSTAMP_EV_DROPPED").cpu) as $lost | [length - ($lost | length), $lost]'
}

test_ctf_copies_count_once() {
	local whole

	guest_ctf
	mkdir both
	cp -r perf both/a
	cp -r perf both/b
	equal "$(ctf_summary both)" "$(ctf_summary perf)"
	whole=$(ctf_summary lttng)
	# Each copy is cut inside a packet, in the stream that the other has whole.
	cp -r lttng/kernel lttng/ust/copy
	truncate -s 30000 lttng/kernel/k_0 lttng/ust/copy/k_1
	equal "$(ctf_summary lttng)" "$whole"
}

# ctf_steps DIRECTORY: a program's stream, from lines of BEGIN END TIME...
ctf_steps() {
	local begin end times

	{
		printf '%s\n' "$(lttng_user)" "trace $uuid" 'stream channel0_0 0'
		while read -r begin end times; do
			echo "packet $begin $end"
			# shellcheck disable=SC2086 # they are several
			printf '%s step\n' $times
		done
	} | mkctf "$1"
}

test_ctf_copies_may_overlap_or_lack_a_uuid() {
	local uuid='uuid = "5a71a43c-1390-4365-9baf-111c565e78c3";'

	printf '%s\n' '100 200 110 110' '200 250 210' | ctf_steps snapshots/1
	printf '%s\n' '100 200 110 110' '200 300 210 260 260' | ctf_steps snapshots/2
	equal "$(ctf_summary snapshots)" '[5,[]]'
	uuid=''
	echo '100 200 110 110 120' | ctf_steps nameless/1
	cp -r nameless/1 nameless/2
	echo '100 200 111 120' | ctf_steps nameless/other
	equal "$(ctf_summary nameless)" '[5,[]]'
}

test_ctf_cut_between_packets_is_found_with_an_index_or_without() {
	guest_ctf
	truncate -s -4096 lttng/kernel/k_1
	equal "$(ctf_summary lttng | jq -c '.[1]')" '[1]'
	contains said 'kernel/k_1 lacks 1 of the packets that its index lists'
	rm -r lttng/kernel/index
	exits 1 rtview check lttng
	contains said 'kernel/k_1 ends while the others go on'
	# A snapshot takes one stream after another, so they end at different times.
	mv lttng snapshot-1
	exits 0 rtview check snapshot-1
}

test_ctf_export_that_is_cut_between_packets_says_so() {
	mklog lossy.rtm <<- 'END'
		fact cpus 0-1
		0 cpu0 context tid=0
		1ms cpu0 switch next=10 prev_state=runnable
		2ms cpu0 dropped count=3 to_ns=3ms
		4ms cpu0 switch next=0 prev_state=sleeping
		5ms end
	END
	rtview convert lossy.rtm -o cut.ctf
	truncate -s "$(($(od -An -j56 -N8 -tu8 cut.ctf/channel0_0) / 8))" cut.ctf/channel0_0
	rm cut.ctf/channel0_1
	exits 1 rtview check cut.ctf
	contains said 'channel0_0 ends before the export does' 'no stream for CPU 1'
}

test_ctf_of_perf_that_ends_with_a_full_packet_is_cut() {
	local events=100000 bytes=''

	printf '%s\n' 'env tracer_name = "perf";' 'stream perf_stream_1 1' 'packet 0 9' '0 cycles' | mkctf full
	put_value sizes "u64/$((8 * (64 + 12 * events))),u64/$((8 * (64 + 12 * events)))"
	printf %b "$bytes" | dd of=full/perf_stream_1 bs=1 seek=28 conv=notrunc status=none
	truncate -s $((64 + 12 * events)) full/perf_stream_1
	touch full/perf_stream_2
	exits 1 rtview check full
	contains said 'perf_stream_1 ends with a full packet' 'perf_stream_2 is empty'
	contains out '100,001 events, 0 or more dropped'
}

test_ctf_of_perf_does_not_claim_that_nothing_was_lost() {
	guest_ctf
	rtview convert perf -o perf.rtm
	exits 0 rtview check perf.rtm
	contains out 'events, losses unknown'
	rtview stats --json perf.rtm | jq -e '.losses_unknown and .dropped == 0'
	rtview perf.rtm > frame
	contains frame 'losses unknown'
	instance_lines '' 0 20 > loop.txt
	rtview convert loop.txt --format text -o - | sed '1a %fact losses_unknown "yes"' > hidden.txt
	rtview why hidden.txt > out
	contains out 'may hide lost events'
}

test_ctf_of_early_perf_has_the_cpu_in_each_event() {
	local waking='str:comm=hog s32:pid=20 s32:prio=120 s32:target_cpu=1'

	mkctf early <<- END
		env machine = "x86_64"; tracer_name = "perf";
		stream perf_stream_0 0
		packet 100 900
		$(perf_tracepoint 100 sched:sched_wakeup 12 8) u32:perf_cpu=3 $waking
		$(perf_tracepoint 200 sched:sched_wakeup 13 0) u32:perf_cpu=0 $waking
		300 cycles x64:perf_ip=0x4010 s32:perf_tid=13 s32:perf_pid=10 u32:perf_cpu=0
	END
	sed -i 's/u32 cpu_id/u32 spare/' early/metadata
	ctf_convert early
	expect early 'map([.event, .cpu, .args.by])' \
		'[["TSTAMP_EV_WAKING", 3, "hardirq"], ["TSTAMP_EV_WAKING", 0, "task"], ["TSTAMP_EV_PROF_USER", 0, null]]'
}
