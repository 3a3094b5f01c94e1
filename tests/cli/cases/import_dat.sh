# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2034 # run sets top; the makers read order
# The clocks of a trace.dat, and ftrace's instances.

# shellcheck source=tests/cli/import/makers.sh
. "$top/tests/cli/import/makers.sh"

# put_block SIZE TEXT: the text, which has no backslash, after its length.
put_block() {
	put_number "$1" ${#2}
	bytes+=$2
}

# put_format NAME ID FIELD...: each field has 64 bits.
put_format() {
	local text field offset=8 line='\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:0;\n'

	# shellcheck disable=SC2059 # the line is a format
	printf -v text "name: $1\nID: $2\nformat:\n$line$line\n" 'short common_type' 0 2 'int common_pid' 4 4
	for field in "${@:3}"; do
		# shellcheck disable=SC2059
		printf -v text "%s$line" "$text" "u64 $field" $offset 8
		offset=$((offset + 8))
	done
	put_block 8 "$text"$'\nprint fmt: ""\n'
}

# put_option ID TEXT
put_option() {
	put_number 2 "$1"
	put_number 4 $((${#2} + 1))
	bytes+=$2'\x00'
}

# put_timers STEP [FIRST [FLAGS]]: a page of eight timers, STEP readings apart.  Each was due
# 10 ms after the last, and says that it expired 1 us late.
put_timers() {
	local timer due

	put_value page "u64/$((${2:-100} * $1)),u64/$((${3:-0} | 8 * 64))"
	for ((timer = 1; timer <= 8; timer++)); do
		due=$(((${2:-100} + timer) * 10000000 - 5000))
		put_value start "u32/8,u32/1,u32/5,u64/1,u64/$due,u64/$due"
		put_value expiry "u32/$(($1 << 5 | 6)),u32/2,u32/5,u64/1,u64/$((due + 1000))"
	done
}

# mkdat FILE CLOCK STEP: version 6, with one CPU.  These variables add to it:
#   expiry       another name for the timers' expiries, which then show no rate
#   multiplier   as from --tsc2nsec, with a shift of 31
#   section      the label of its data, in place of flyrecord
#   dropped      how many events found the buffer full
#   statistics   the text of an option, for each of the instances top and two
mkdat() {
	local bytes='\x17\x08\x44tracing6\x00\x00\x08\x00\x10\x00\x00header_page\x00' text

	printf -v text '\tfield: %s;\toffset:%s;\tsize:%s;\tsigned:0;\n' \
		'u64 timestamp' 0 8 'local_t commit' 8 8 'char data' 16 4080
	put_block 8 "$text"
	bytes+='header_event\x00'
	put_value counts u64/0,u32/0,u32/1,str/timer,u32/2
	put_format hrtimer_start 1 hrtimer expires softexpires
	put_format "${expiry:-hrtimer_expire_entry}" 2 hrtimer now
	put_value counts u32/0,u32/0,u64/0,u32/1
	bytes+='options  \x00'
	put_option 4 "local [$2] x86-tsc"
	[[ ! ${multiplier:-} ]] || put_value option "u16/14,u32/16,u32/$multiplier,u32/31,u64/0"
	[[ ! ${dropped:-} ]] || put_option 2 "CPU: 0 dropped events: $dropped"
	if [[ ${statistics:-} ]]; then
		put_option 2 "entries: 16 now ts: ${statistics% *}"
		put_option 2 $'\nBuffer: two\n'
		put_option 2 "entries: 16 now ts: ${statistics#* }"
		put_value option u16/3,u32/12,u64/3000,str/two
	fi
	put_value data "u16/0,str/${section:-flyrecord},u64/4096,u64/4096"
	put_block 8 "[$2]"
	printf %b "$bytes" > "$1"
	truncate -s 3000 "$1"
	bytes=''
	put_value data str/flyrecord,u64/4096,u64/4096
	printf %b "$bytes" >> "$1"
	truncate -s 4096 "$1"
	bytes=''
	put_timers "$3"
	printf %b "$bytes" >> "$1"
	truncate -s 8192 "$1"
}

# dat_clock_of FILE: its length in microseconds, and the causes of its doubts.
dat_clock_of() {
	rtview stats --json "$1" 2> said | jq -c '[(.to_ns / 1000 | round), .clock.anomalies[].cause]'
}

test_dat_ticks_become_times_if_the_file_shows_their_rate() {
	mkdat timers.dat x86-tsc 26000000
	equal "$(dat_clock_of timers.dat)" '[80000]'
	contains said 'converted at 2600.0 MHz'
	# libtracecmd would take this multiplier for a negative one.
	expiry=other multiplier=$((1 << 31)) mkdat slow.dat x86-tsc 10000000
	equal "$(dat_clock_of slow.dat)" '[80000]'
	expiry=other multiplier=$((1 << 30)) mkdat fast.dat x86-tsc 20000000
	equal "$(dat_clock_of fast.dat)" '[80000]'
	# With no -C, --tsc2nsec stores a multiplier for a clock that needs none.
	multiplier=$((1 << 30)) mkdat needless.dat global 10000000
	equal "$(dat_clock_of needless.dat)" '[80000]'
}

test_dat_ticks_of_no_known_length_are_doubted() {
	expiry=other mkdat cycles.dat x86-tsc 26000000
	exits 1 rtview check cycles.dat
	contains out 'clock is in doubt: times are ticks with no unit'
	mkdat counter.dat counter 2
	equal "$(dat_clock_of counter.dat)" '[0,"ticks"]'
	mkdat uptime.dat uptime 1
	equal "$(dat_clock_of uptime.dat)" '[80000,"coarse"]'
	contains said 'only in steps of 10.0 ms'
}

test_text_in_ticks_is_doubted_by_why() {
	instance_lines '' 0 20 | sed 's/ 100\./ 100/' > ticks.txt
	rtview why ticks.txt 2> said | head -1 > out
	contains out 'cannot tell, since the log.s clock is in doubt: times are ticks'
}

test_dat_clock_mono_says_how_late_a_timer_was() {
	local clock

	for clock in mono:5000 boot:1000; do
		mkdat late.dat "${clock%:*}" 10000000
		equal "$(rtview dump --json late.dat 2> /dev/null | jq -sc 'map(.args.late_ns // empty) | unique')" \
			"[${clock#*:}]"
	done
}

test_dat_instances_share_their_events_unless_their_clocks_differ() {
	statistics='2.000000 2.000900' mkdat same.dat mono 10000000
	exits 0 rtview check same.dat
	contains out 'ok; 16 events'
	statistics='2.000000 1.600000' mkdat other.dat mono 10000000
	exits 1 rtview check other.dat
	contains said 'an instance, two, that is left out, since it has a clock of its own'
}

test_dat_counts_what_a_full_buffer_dropped() {
	dropped=130 mkdat full.dat mono 10000000
	exits 0 rtview check full.dat
	contains out '130 dropped'
}

test_dat_loss_spans_the_events_of_another_instance() {
	local bytes='' page

	statistics='4.000000 4.000900' mkdat lossy.dat mono 10000000
	for page in "300 $((1 << 31))" 200; do
		bytes=''
		# shellcheck disable=SC2086 # it may be several
		put_timers 10000000 $page
		printf %b "$bytes" >> lossy.dat
		truncate -s %4096 lossy.dat
	done
	# The top buffer gets the second page too, and the instance only the third.
	printf '\x20' | dd of=lossy.dat bs=1 conv=notrunc status=none \
		seek=$(($(grep -abo -m1 flyrecord lossy.dat | head -1 | cut -d: -f1) + 19))
	printf '\x30' | dd of=lossy.dat bs=1 conv=notrunc status=none seek=3011
	equal "$(rtview dump --json lossy.dat 2> said | jq -c 'select(.event == "TSTAMP_EV_DROPPED").args | [.from_ns, .to_ns]')" \
		'[80000000,2000000000]'
}

# instance_lines PREFIX FIRST END [MICROSECONDS]: a loop's cycles, as that instance has them, so much later.
instance_lines() {
	local cycle us line='%-5s%16s-%-7s [000] 100.%06d: %s\n'
	local in='prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=loop next_pid=50 next_prio=49'
	local out='prev_comm=loop prev_pid=50 prev_prio=49 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120'

	for ((cycle = $2; cycle < $3; cycle++)); do
		us=$((cycle * 5000 + ${4:-0}))
		# shellcheck disable=SC2059 # the line is a format
		printf "$line" "$1" '<idle>' 0 $us 'sched_waking: comm=loop pid=50 prio=49 target_cpu=000' \
			"$1" '<idle>' 0 $((us + 3)) "sched_switch: $in" "$1" loop 50 $((us + 300)) "sched_switch: $out"
	done
}

test_dat_of_a_latency_tracer_is_refused_with_a_command() {
	section='latency  ' mkdat wakeup.dat local 10000000
	refuses 1 "latency tracer's text: pipe .trace-cmd report" rtview check wakeup.dat
}

# instance_counts JSON: the lines on standard input, sorted, have so many wake-ups and switches.
instance_counts() {
	sort -s -t ']' -k2,2n > both.txt
	exits 0 rtview stats --json both.txt
	equal "$(jq -c '.by_event | [.TSTAMP_EV_WAKING, .TSTAMP_EV_SWITCH]' out)" "$1"
}

test_instances_count_a_shared_event_once() {
	# Other events come between the copies, and a third instance has only some.
	{ instance_lines '' 0 9; instance_lines two: 0 9 5; instance_lines c: 0 9 1 | grep waking; } |
		instance_counts '[9,18]'
	[[ ! -s said ]]
	# The instance that starts later is written first, and each has a gap.
	{ instance_lines '' 0 20 1; instance_lines '' 25 40 1; instance_lines two: 3 30; instance_lines two: 35 45; } |
		instance_counts '[45,90]'
	[[ ! -s said ]]
	# One cycle shows that the clocks are the same, and then the other instance is alone.
	{ instance_lines '' 0 3; instance_lines two: 2 20 1; } |
		instance_counts '[20,40]'
	[[ ! -s said ]]
	# A task's state may change between two instances' readings of it.
	{ instance_lines '' 0 3; instance_lines two: 0 3 1 | sed s/state=S/state=D/; } | instance_counts '[3,6]'
	# Equal events of one instance are separate, however they lie among their copies.
	{ instance_lines '' 0 1; instance_lines '' 0 1 1; instance_lines two: 0 1 2; instance_lines two: 0 1 3; } |
		instance_counts '[2,4]'
}

test_instances_copies_may_have_a_stall_between_them() {
	{ instance_lines '' 0 3; instance_lines two: 0 3 1 | sed 's/100.010301/100.040301/'; } |
		instance_counts '[3,6]'
	[[ ! -s said ]]
}

test_instances_with_different_clocks_are_not_mixed() {
	local later

	for later in 1200 500000; do
		{ instance_lines '' 0 12; instance_lines two: 0 12 $later; } | instance_counts '[12,24]'
		contains said 'their clocks seem to differ: [0-9]+ or more events are left out'
	done
}
