# SPDX-License-Identifier: MIT
# Wake-ups that meet a thread as it goes to sleep, against the thread's own clock.

kinds=(futex signal self migrated)

in_guest() {
	local kind

	for kind in "${kinds[@]}"; do
		record "$kind" -m task,user -- wakeups "$kind"
	done
	pollers rtmond -o snapshot.rtm -m task -t 0.001 > snapshot.facts

	rmmod rtmon
	insmod /rtmon.ko skip=sched_wakeup
	record lacking -t 0.001
	rmmod rtmon
	insmod /rtmon.ko
}

# The sleeper's part of the log, as words.
story='phase("rounds") | map(
	if .args.name == "due" then "nap"
	elif .args.next == fact.sleeper then "in"
	elif .args.prev == fact.sleeper then .args.prev_state
	elif .args.target != fact.sleeper then empty
	elif .event == "TSTAMP_EV_WAKING" and .tid == fact.sleeper then "self"
	else .event[10:] | ascii_downcase end) | join(" ")'

# Until Linux 5.18 a switch shows the state that the waker has set by then.
raced='waking (sleeping|runnable) in'

# happens NAME REGEX...: each matches somewhere in the story.  These are races, which a
# run may not have, and then it has proved nothing.
happens() {
	local pattern seen

	for pattern in "${@:2}"; do
		seen=$(query "$1" "$story | test(\"$pattern\")")
		$seen || skip "this run had no /$pattern/"
	done
}

# The counter "due" comes before each nap, and a switch says for how long the model
# had the next task ready.  This prints how many naps were whole, and how many times
# the sleeper got a CPU without having been ready.
naps() {
	rtview convert "$1.rtm" --format csv -o - | tr -d '"' |
		awk -F, -v sleeper="$(jq .sleeper "$1.facts")" \
			-v start="$(rtview stats --json "$1.rtm" | jq -r .start_monotonic_ns)" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		$at["event"] ~ /COUNTER$/ { due = $at["arg_value"] - start }
		$at["event"] !~ /SWITCH$/ { next }
		$at["tid"] == sleeper { slept = $at["arg_prev_state"] == "sleeping" }
		$at["other_tid"] == sleeper {
			unready += $at["duration_ns"] == ""
			if (!due || !slept)
				next
			whole += $at["ns"] - $at["duration_ns"] >= due - 1000
			due = 0
		}
		END { print whole + 0, unready + 0 }'
}

# states_are_true NAME NAPS
states_are_true() {
	rtview check --json "$1.rtm" | jq -e '.contradictions == 0'
	[[ $(naps "$1") == "$2 0" ]] || fail "$1.rtm: whole naps, and runs from sleep: $(naps "$1")"
}

check_a_wakeup_ends_in_place_or_after_the_switch() {
	states_are_true futex 200
	happens futex 'waking woken nap sleeping' "$raced"
}

check_a_signal_does_too() {
	states_are_true signal 200
	happens signal 'waking woken nap sleeping' "$raced"
}

check_a_thread_wakes_itself() {
	# As the program starts, another task may wake it from a lock before it has left its CPU.
	expect self 'ev("WOKEN") | having({target: fact.sleeper}) | map(select(.tid == fact.sleeper))' '[]'
	states_are_true self 200
	happens self 'self nap sleeping'
}

check_a_sleeper_is_migrated() {
	[[ $kernel != @(5.10|6.1|6.1-rt) ]] || skip "no delayed dequeue"
	states_are_true migrated 20
	happens migrated 'sleeping migrate waking'
}

check_the_log_says_whether_it_has_woken() {
	rtview convert futex.rtm -o - --format text > futex.txt
	contains futex.txt '^%fact woken "yes"$'
	rtview convert lacking.rtm -o - --format text > lacking.txt
	contains lacking.txt '^%fact missing .*sched_wakeup'
	(($(grep -c '^%fact woken' lacking.txt) == 0))
}

check_a_snapshot_has_true_states_at_their_times() {
	rtview convert snapshot.rtm -o - --format text | grep ' TASK .*comm="poller"' > notes
	contains notes state=runnable
	# On PREEMPT_RT some are blocked, on the lock of the list of tasks.
	(($(grep -c state=sleeping notes) == 0))
	(($(cut -d' ' -f1 notes | uniq | wc -l) == $(jq .pollers snapshot.facts)))
}
