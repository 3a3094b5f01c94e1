# SPDX-License-Identifier: MIT
# Samples: where the time goes, by each kind of stack, target and counter.

# The periods are those of a fast machine, and the shares need one CPU's time alone.
machine='-i -c 1'

# Every fault is a sample, while rtmond is stopped and again up to the stop.
lose_samples() {
	local pid

	mkfifo /tmp/go /tmp/halfway /tmp/again
	bash -c 'read -r < /tmp/go; touches 5000; echo > /tmp/halfway
		read -r < /tmp/again; touches 5000' &
	pid=$!
	# Asleep in openat, by x86's number or arm64's.
	await grep -qE '^(257|56) ' "/proc/$pid/syscall"
	start loss -m profile -b 64K --pid "$pid" \
		--sample page-faults,stack=none --sample page-faults,stack=none 2> loss.said
	local small=$recorder
	start whole -m profile --pid "$pid" --sample page-faults,stack=none
	kill -STOP "$small"
	echo > /tmp/go
	read -r < /tmp/halfway
	kill -CONT "$small"
	await drained
	kill -STOP "$small"
	echo > /tmp/again
	wait "$pid"
	kill -CONT "$small"
	stop "$small"
	stop
}

drained() {
	(($(stat -c %s loss.rtm) > 40000))
}

narrow() {
	local inside outside spinner

	mkdir -p /cgroup
	mount -t cgroup2 none /cgroup
	mkdir /cgroup/bare
	attempt bare rtmond -o refused.rtm -m profile --cgroup /cgroup/bare
	echo +memory > /cgroup/cgroup.subtree_control
	mkdir /cgroup/profiled
	spinner=spin-i386
	is_x86 || spinner=getppids
	fact cgroup spinner "\"$spinner\""
	$spinner 1000000000 &
	inside=$!
	split 100000 > /dev/null &
	outside=$!
	echo "$inside" > /cgroup/profiled/cgroup.procs
	rtmond -o cgroup.rtm -t 0.1 -m profile --cgroup /cgroup/profiled
	rtmond -o tid.rtm -t 0.1 --source none --tid "$inside" --sample ns,stack=dwarf
	rtmond -o everyone.rtm -t 0.1 -m +profile
	kill "$inside" "$outside"
	wait "$inside" "$outside" || true
	rtmond -o idle.rtm -t 0.3 -m +profile
	rmdir /cgroup/profiled
	umount /cgroup
}

in_guest() {
	record fp --sample ns,period=200003 -- split 300 2> fp.said
	record dwarf --sample ns,period=200003,stack=dwarf -- split-no-frames 300
	record two --sample ns,period=100000,stack=none \
		--sample page-faults,period=10,read=page-faults+ns -- touches 10000
	lose_samples
	narrow
	# QEMU emulates a PMU for arm64 alone.
	if is_x86; then
		attempt cycles rtmond -o refused.rtm --sample cycles -- true
	else
		record cycles --sample cycles,period=200003 -- split 300
	fi
	attempt lbr rtmond -o refused.rtm --sample ns,stack=lbr -- true
	attempt shadow rtmond -o refused.rtm --sample ns,stack=shadow -- true
}

# profiled NAME FILTER [OPTION...]: jq's FILTER is true of NAME.rtm's profile.
profiled() {
	rtview profile --json "${@:3}" "$1.rtm" > profile.out
	[[ $(jq 'def share($calls): .samples as $all
		| [.stacks[] | select(.frames | join(";") | test($calls)).samples] | 100 * add / $all;
		'"$2" profile.out) == true ]] ||
		fail "$1.rtm: not $2" "$(rtview profile --folded "${@:3}" "$1.rtm" | head)"
}

# between NAME MARK: options that select from that mark to the next.
between() {
	query "$1" 'ev("USER_MARK") | (map(.args.name) | index([$mark])) as $at
		| "--from \(.[$at].ns / 1e9) --to \(.[$at + 1].ns / 1e9) --thread \(fact.main)"' \
		-r --arg mark "$2"
}

splits_seventy_thirty() {
	local options

	read -ra options <<< "$(between "$1" split)"
	profiled "$1" '.samples > 500 and (share("main;cycle;seventy") - 70 | fabs) < 5
		and (share("main;cycle;thirty") - 30 | fabs) < 5
		and [.functions[:2][].function] == ["seventy", "thirty"]' "${options[@]}"
}

check_frame_pointers() {
	splits_seventy_thirty fp
}

check_dwarf_without_frame_pointers() {
	splits_seventy_thirty dwarf
}

check_cycles_are_sampled_or_refused() {
	if is_x86; then
		contains cycles.said 'cannot sample with cycles.*lacks that counter' 'status 125'
	else
		splits_seventy_thirty cycles
	fi
}

check_one_stretch_alone() {
	local options

	read -ra options <<< "$(between fp late)"
	profiled fp 'share("main;late") > 80 and all(.functions[]; .function != "seventy")' \
		"${options[@]}"
}

check_lines() {
	profiled fp '.functions[0] | (.file | test("split.c$")) and .line > 0' --lines
}

check_stacks_are_stored_once() {
	expect fp 'ev("PROF_USER") | length > 10 * (distinct(.args.stack) | length)' true
	# A copy is some kilobytes.
	(($(stat -c %s dwarf.rtm) < 1000 * $(query dwarf 'ev("PROF_USER") | length')))
}

check_the_summary() {
	contains fp.said "$(query fp 'ev("PROF_USER") + ev("PROF_KERNEL") | length') samples taken, 0 lost.*mean [0-9]+ ns, median [0-9]+, min [0-9]+, max [0-9]+"
}

check_two_samplers_and_further_counters() {
	profiled two '.counter == "ns" and .samples > 0 and all(.stacks[]; .frames | length == 1)'
	profiled two '.functions[0].function == "touch" and (.functions[0].self - 1000 | fabs) <= 3
		and (.read[0].count - 10 * .samples | fabs) <= 3 and .read[1].count > 0' --sampler 1
}

check_kernel_frames_have_names() {
	profiled idle 'any(.stacks[]; .frames | index("do_idle"))'
	profiled two 'any(.functions[]; .kernel) and all(.functions[]; .function or (.kernel | not))'
}

check_taken_and_lost_are_all_that_there_were() {
	local faults

	faults=$(query whole 'ev("PROF_USER") + ev("PROF_KERNEL") | length')
	((faults > 10000))
	expect whole 'ev("DROPPED")' '[]'
	expect loss 'ev("DROPPED") | [length >= 2, distinct(.args.source)]' '[true, ["sampler"]]' \
		'(ev("PROF_USER") + ev("PROF_KERNEL") | length) + (ev("DROPPED") | map(.args.count) | add)' \
		$((2 * faults))
}

check_targets() {
	local spinner

	spinner=$(jq .spinner cgroup.facts)
	profiled cgroup '[.stacks[].comm] | unique == ['"$spinner"']'
	profiled tid '[.stacks[].comm] | unique == ['"$spinner"']'
	profiled everyone '['"$spinner"', "split"] - [.stacks[].comm] == []'
}

check_a_32_bit_program_unwinds() {
	x86_only "a 32-bit test program"
	profiled tid 'share("^_start;outer;inner") > 90'
}

check_refusals_give_the_reason() {
	contains lbr.said 'only with a hardware counter' 'status 125'
	contains shadow.said 'no way to read a program.s shadow stack' 'status 125'
	contains bare.said 'lacks the perf_event controller'
	[[ ! -e refused.rtm ]]
}
