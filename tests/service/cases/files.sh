# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh and common.sh set these
# rtmon-client takes the same care of its user's files as rtmond.

test_a_client_keeps_older_logs_and_refuses_other_files() {
	serve
	echo mine > loop.c
	refuses 1 'loop.c exists, and is not a log' rtmon-client -f loop.c -t 0.01
	rtmon-client -qt 0.01
	rtmon-client -qt 0.01
	rtmon-client -qt 0.01
	rtmon-client -qt 0.01 --overwrite
	refuses 1 'needs|would take' rtmon-client --ring 100T
	equal "$(echo rtmon.rtm*)" 'rtmon.rtm rtmon.rtm.old rtmon.rtm.old.1'
	attach a
	refuses 1 'still being recorded' rtmon-client -f a.rtm -t 0.01
}

test_a_client_removes_only_members_of_its_series() {
	local name=$'two\nlines'

	serve
	echo mine > "$name-20260301.rtm"
	for _ in 1 2 3; do
		rtmon-client -f "$name.rtm" --rotate-time 1h --keep 2 -t 0.01 2> /dev/null
	done
	equal "$(echo two*)" "$name-0002.rtm $name-0003.rtm $name-20260301.rtm"
}

test_a_stalled_pipe_does_not_keep_a_client_from_stopping() {
	local status=0

	serve
	mkfifo a.rtm
	exec 9<> a.rtm
	attach a
	RTMON_POOL_SIZE=64M steps paced=200
	kill -TERM "${recorder[a]}"
	wait "${recorder[a]}" || status=$?
	equal "$status" 1
	contains a.txt 'has stalled'
}

test_a_recording_and_not_the_service_is_the_oom_killers_choice() {
	serve
	attach a
	equal "$(cat /proc/{"$(sessions)","$service"}/oom_score_adj | xargs)" \
		"1000 $(< /proc/self/oom_score_adj)"
}

test_a_client_does_not_call_a_lost_ring_saved() {
	serve
	attach a --ring 1M
	kill -KILL "$(sessions)"
	! wait "${recorder[a]}" || fail "status 0"
	contains a.txt 'still in the ring is lost'
}

test_a_client_says_that_it_waits_for_a_silent_service() {
	serve
	attach a
	kill -STOP "$(sessions)"
	kill -TERM "${recorder[a]}"
	await grep -q 'does not answer' a.txt
	kill -CONT "$(sessions)"
	wait "${recorder[a]}"
	rtview check a.rtm
}
