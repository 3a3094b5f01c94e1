# SPDX-License-Identifier: MIT
# The frame scheduler under each way of recording, when misused, and from C++.

# Only /proc's wchan shows this wait, and 0x100 is a signal that did not come.
unreadable='^frames-signals: controller, in sigwait with a new uid: status 0x100$'

in_guest() {
	local words='master=1 plan=A,b add=A,0 go see=A tick see= destroy'

	export RTMON_POOL_SIZE=512K
	# shellcheck disable=SC2086 # words
	{
		record alone -m framesched -- frames threads $words
		record unprivileged --source none -- frames processes $words
		record unwanted -m user -- frames threads $words
	}
	frames-misuse > misuse.said
	frames-signals > signals.said 2>&1 || true
	sleep 1 &
	sleep 0.3
	cat /proc/$!/wchan > wchan
	frames-cxx > cxx.said
}

check_the_class_needs_no_other() {
	local log

	for log in alone unprivileged; do
		expect $log 'on(1) | frame_words' '"16 17.0 2A 9A 10 16 17.0 destroy"'
	done
	expect unwanted 'frame_words' '""' 'ev("DROPPED")' '[]'
}

check_misuse() {
	contains misuse.said '^0 failures$'
}

check_signals_reach_their_takers_and_kill_nobody() {
	contains signals.said "^$(grep -c "$unreadable" signals.said) failures in 36$"
}

check_a_sigwait_is_seen_after_a_change_of_uid() {
	[[ $(< wchan) != 0 ]] || skip "this kernel does not show where a thread sleeps"
	contains signals.said '^0 failures in 36$'
}

check_from_cxx() {
	contains cxx.said '^5 frames$'
}
