# SPDX-License-Identifier: MIT
# rtmond is killed at random moments: as it starts, records and stops.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

machine+=$one_cpu

rounds=20

# one_run NAME &
one_run() {
	exec rtmond -q -o "$1.rtm" -m +syscall,vm,disk -b 256K -t 0.3 --ready-fd 3 3> "$1.ready"
}

in_guest() {
	local began span round pause

	stress switch signal
	began=${EPOCHREALTIME/./}
	(one_run whole)
	span=$((${EPOCHREALTIME/./} - began))
	for ((round = 0; round < rounds; round++)); do
		one_run "$round.cut" &
		# At random within its own share of a run, so that all of a run is covered.
		pause=$((span * (round * 32768 + RANDOM) / (rounds * 32768)))
		usleep $pause
		kill -KILL $! || true
		wait $! || true
		await no_probes
	done
	calm
	record after -m signal -- flood 100
}

check_kills_fell_before_and_after_the_start() {
	[[ $(find . -name '*.cut.ready' -empty) && $(find . -name '*.cut.ready' ! -empty) ]]
}

check_each_log_that_was_begun_opens() {
	local ready

	for ready in *.cut.ready; do
		[[ ! -s $ready ]] || rtview dump "${ready%.ready}.rtm" > /dev/null
	done
}

check_the_next_recording_is_exact() {
	expect after 'having({sig: 28}) | length' 100
}
