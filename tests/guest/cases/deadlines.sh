# SPDX-License-Identifier: MIT
# A deadline task's parameters, and timers that are started past their time.

machine=-i

in_guest() {
	local mode

	for mode in yield spin catch-up past; do
		record $mode -- overruns $mode
	done
	record traced --source tracefs -- overruns past
	record timerless -m task -- overruns past
}

check_each_switch_from_a_deadline_task_has_its_parameters() {
	local name

	for name in yield spin; do
		expect $name 'ev("DEADLINE") | distinct([.tid, .args.runtime_ns, .args.deadline_ns, .args.period_ns])' \
			'[[fact.tid, 300000, 1000000, 5000000]]' \
			'ev("DEADLINE") | length > 100' true \
			'by(fact.tid) | map(.event | {TSTAMP_EV_DEADLINE: "d", TSTAMP_EV_WAIT: "w", TSTAMP_EV_SWITCH: "s"}[.] // "")
				| add | test("^s*(dw?s)+s*$")' true
	done
}

# The kernel refills the runtime by a timer, at the start of the next period.
check_the_absolute_deadline_is_on_the_logs_clock() {
	# shellcheck disable=SC2016 # jq's variables
	expect yield '(ev("TIMER") | having({function: "dl_task_timer"}) | map(.ns - .args.late_ns)) as $refills
		| ev("DEADLINE") | having({throttled: true}) | map(.ns + .args.due_ns + 4000000)
		| map(. as $due | $refills | map(. - $due | fabs) | min) | [length > 100, median < 2000, max < 20000]' \
		'[true, true, true]'
}

check_a_yield_leaves_some_runtime() {
	expect yield 'ev("DEADLINE") | having({throttled: true, yielded: true}) | map(.args.left_ns) | median
		| . > 150000 and . < 200000' true
}

check_an_overrun_leaves_less_than_none() {
	expect spin 'ev("DEADLINE") | map(select(.args.left_ns <= 0).args | [.throttled, .yielded])' '[[true, false]]'
	[[ $kernel != 7.3 ]] || return 0 # It has a timer for the runtime's end.
	expect yield 'ev("DEADLINE") | map(select(.args.left_ns <= 0).args | [.left_ns, .due_ns] | map(. / 1e5 | round))' \
		'[[-13, -6]]'
}

# explain NAME FILTER: asks why of the 4 ms after the DEADLINE event that FILTER picks.
explain() {
	local span

	read -ra span <<< "$(query "$1" "ev(\"DEADLINE\") | map(select($2))[0].ns + $3 | [., . + 4e6] | map(. / 1e9) | @tsv" -r)"
	rtview why "$1.rtm" --thread overruns --from "${span[0]}" --to "${span[1]}" | tr -s ' \n' ' ' > "$1.why"
	contains "$1.why" 'throttled [^.]*\.[^.]* by its SCHED_DEADLINE runtime of 300 us'
	(($(grep -c inferred "$1.why") == 0)) || fail "$(< "$1.why")"
}

check_throttling_is_a_fact() {
	explain spin '.args.left_ns <= 0' 0
}

check_the_periods_that_repay_an_overrun_are_throttling() {
	[[ $kernel != 7.3 ]] || skip "a timer stops each overrun at once"
	explain yield '.args.due_ns > 5000000' 6e6
}

# past_timers NAME EVENT: each of the workload's four timers has left one EVENT, for its programmed time.
past_timers() {
	local start

	start=$(rtview stats --json "$1.rtm" | jq -r .start_monotonic_ns)
	expect "$1" "ev(\"$2\") | on(1) | map(select(.args.late_ns > 45e6)) | [., [fact | .sleep, .futex, .timerfd, .wall]] | transpose
		| map([.[0].args.function, (.[0].ns - .[0].args.late_ns + $start - .[1] | fabs < 5000)])" \
		'[["hrtimer_wakeup", true], ["hrtimer_wakeup", true], ["timerfd_tmrproc", true], ["hrtimer_wakeup", true]]'
}

check_a_timer_that_is_past_leaves_an_event() {
	local name

	for name in past traced; do
		if [[ $kernel == 7.3 ]]; then
			past_timers $name OVERDUE
		else
			past_timers $name TIMER
			expect $name 'ev("OVERDUE")' '[]'
		fi
	done
}

check_a_loop_that_catches_up_shows_every_release() {
	local start

	start=$(rtview stats --json catch-up.rtm | jq -r .start_monotonic_ns)
	expect catch-up "ev(\"TIMER\") + ev(\"OVERDUE\") | on(1) | having({function: \"hrtimer_wakeup\"})
		| map((.ns - .args.late_ns + $start - fact.start) / 1e6 | select(. - round | fabs < 0.005) | round + 0)
		| map(select(. >= 0 and . < 100)) | sort" '[range(100)]'
}

check_the_log_says_whether_it_has_past_timers() {
	local name

	for name in past traced timerless; do
		rtview convert $name.rtm -o - --format text > $name.txt
	done
	contains past.txt '^%fact past_timers '
	contains traced.txt '^%fact past_timers '
	(($(grep -c '^%fact past_timers' timerless.txt) == 0))
}
