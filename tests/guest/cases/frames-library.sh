# SPDX-License-Identifier: MIT
# The frame scheduler under each way of recording, when misused, and from C++.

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
	frames-signals > signals.said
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
	contains signals.said '^0 failures in 36$'
}

check_from_cxx() {
	contains cxx.said '^5 frames$'
}
