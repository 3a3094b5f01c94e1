# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016,SC2154 # jq has variables of its own, and run sets kernel
# rtview why agrees with what real programs say of themselves, and begins at a trigger.

# shellcheck source=tests/guest/scoreboard.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scoreboard.sh"

programs='cyclictest cyclicdeadline pi_stress'
[[ ${kernel:-} == *-arm64 ]] || programs+=' rt-app'

# rt-app keeps its log in memory, and starts same threads' timers from one moment.  The
# first period is long, since rt-app is still locking its memory then.
rt_app_tasks() {
	cat <<- 'END'
		{"global": {"calibration": 100, "default_policy": "SCHED_FIFO", "lock_pages": true,
			"log_size": 1, "logdir": ".", "log_basename": "rt-app"},
		 "tasks": {
			"control": {"priority": 50, "loop": 1, "phases": {
				"first": {"loop": 1,
					"timer": {"ref": "unique", "period": 50000, "mode": "absolute"}, "runtime": 60},
				"others": {"loop": 299,
					"timer": {"ref": "unique", "period": 1000, "mode": "absolute"}, "runtime": 60}}},
			"hog": {"priority": 80, "loop": 1, "phases": {"only": {"loop": 1,
				"timer0": {"ref": "unique", "period": 219900, "mode": "absolute"}, "runtime": 500,
				"timer1": {"ref": "unique", "period": 200000, "mode": "absolute"}}}}}}
	END
}

in_guest() {
	# cyclictest begins on a whole second, so the burst begins while it sleeps.
	beside_bursts cyclictest 'fifo 1500 1200250' \
		cyclictest -q -m -N -p 80 -i 500 -l 2400 --secaligned --spike=300000
	# One of these bursts covers a release, whatever the phase.
	with_hrtick beside_bursts cyclicdeadline 'deadline 500 300000 450250 600500 750750' \
		cyclicdeadline -q -i 1000 -D 1
	beside_bursts pi_stress 'fifo 1000 110000' pi_stress -q -m -u -g 1 -i 2000
	if is_x86; then
		rt_app_tasks > rt-app.tasks
		record rt-app -q -- rt-app rt-app.tasks
	fi
	record snapshot -q --ring 16M --trigger-latency loop=200us -- \
		scoreboard absolute 1000 50 compute:800@100 hog:400@200
}

# figures NAME: makes facts of the line in which a program of rt-tests sums its thread up.
figures() {
	sed -En 's/^T: 0 \( *([0-9]+)\).* C: *([0-9]+) .* Max: *([0-9]+)$/{"tid": \1, "cycles": \2, "max": \3}/p' \
		"$1.said"
}

# Its main thread has the same name.  A spike is a latency over the deadline.
check_cyclictest() {
	ask cyclictest --latency '--thread cyclictest --latency' '--thread cyclictest --deadline 300us'
	judge cyclictest 'report($own + {$spikes};
		need("thread"; .thread.tid == $own.tid), wrong_length, wrong_verdict("preempted"; "bursts"),
		need("cycles"; .threads[0].cycles == $own.cycles),
		if .form | test("--latency") then need("worst_ns"; .threads[0].worst_ns | near($own.max))
		else need("missed"; .threads[0].missed == $spikes) end,
		wrong_place($fact.bursts; $log_start; 500000))' \
		--argjson own "$(figures cyclictest)" --argjson spikes "$(grep -c Spike: cyclictest.said)"
}

# It counts microseconds from its earliest start, and so leaves out the least latency.
check_cyclicdeadline() {
	ask cyclicdeadline --latency '--thread cyclicdeadline --latency'
	judge cyclicdeadline 'report($own;
		need("thread"; .thread.tid == $own.tid), wrong_length, wrong_verdict("preempted"; "bursts"),
		need("cycles"; .threads[0].cycles == $own.cycles),
		need("worst_ns"; .threads[0].worst_ns | near($own.max * 1000)),
		wrong_place($fact.bursts; $log_start; 500000))' \
		--argjson own "$(figures cyclicdeadline)" --argjson tolerance 10000
}

# It has no period and no clock, so the burst's clock must do.  Its threads meet at several
# barriers in each inversion, and at some of them once more as they stop.
check_pi_stress() {
	ask pi_stress '' '--thread pi_stress'
	judge pi_stress 'report({$inversions} + $fact;
		wrong_thread("pi_stress"), wrong_length, wrong_verdict("-"; "bursts"),
		need("cycles"; (.threads[0].cycles // 0) - $inversions | fabs <= 2),
		wrong_place($fact.bursts; $log_start; 100000))' \
		--argjson inversions "$(sed -n 's/^Total inversion performed: //p' pi_stress.said)"
}

# A line of its log has a pass's run time, start, end and slack in microseconds.  The slack
# is the time from the start until the timer is due.
check_rt_app() {
	x86_only "rt-app in its guests"
	jq -Rn '{cycles: [inputs | select(startswith("#") | not) | [scan("-?[0-9]+") | tonumber * 1000]
		| . as [$_, $_, $run, $_, $start, $stop, $_, $slack] | [$start + $slack, $stop - $run, $stop]]}' \
		rt-app-control-0.log > rt-app.facts
	score rt-app control 300 preempted hog same
}

# An earlier cycle is longer, but it began on time and so was no trigger.
check_a_snapshot_begins_at_its_trigger() {
	cp snapshot.facts snapshot-0001.facts
	ask snapshot-0001 '' '--thread loop'
	judge snapshot-0001 '($fact.cycles | own_cycles($log_start)) as $cycles
		| ($cycles | max_by(.latency)) as $trigger
		| ($cycles | need("the scenario is at fault"; max_by(.response) != $trigger)),
		  report($trigger; need("thread"; .thread.comm == "loop"), wrong_length,
			wrong_verdict("preempted"; "hog"), need("from_ns"; .from_ns | near($trigger.at)),
			need("to_ns"; .to_ns | near($trigger.at + $trigger.response)))'
}
