# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Logs that come from a flight recorder, or down a pipe.

test_a_snapshot_opens_at_its_trigger() {
	mklog snapshot.rtm <<- 'END'
		fact trigger 1003000000000
		0 cpu0 context tid=10 pid=10 comm=victim
		1ms cpu0 sigrecv sig=2
		2950ms cpu0 sigrecv sig=2
		3000ms user10.10 trigger cause=latency target=10 limit_ns=500000
		3050ms cpu0 sigrecv sig=2
		4000ms end
	END
	view snapshot.rtm
	see 'TSTAMP_EV_TRIGGER 3.000000S' 'triggered by latency' '> +victim 10'
}

test_a_pipe_is_followed_and_keys_still_work() {
	mkfifo gate
	start sh -c '{ head -c -200 story.rtm; cat gate; tail -c 200 story.rtm; } | rtview -'
	see 'standard input' 'live'
	: > gate
	see_no 'live'
	press q
	see 'status 0'
}
