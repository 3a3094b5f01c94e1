# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A frame scheduler's row.

# shellcheck source=tests/screen/frames-scene.sh
. "$HERE/frames-scene.sh"

test_frames_have_boundaries_and_the_overrun_one_is_marked() {
	view frames.rtm
	see 'frames on CPU 0 +(┃[^▞┃┆]+┆[^▞┃┆]+){2}┃[^▞┃┆]+┆▞+◣[^▞]+■' 'sim 10.*┆.*┆' '▞ overrun frame'
	see_order 'frames on CPU 0' 'engine 13' '1 late .*!' 'pilot 12' '  CPU 0'
}

test_an_overrun_frame_is_marked_though_its_end_is_off_the_screen() {
	view frames.rtm --from 0.051 --to 0.066
	see 'frames on CPU 0 .*┆minor 1▞+$'
	see_no 'frames on CPU 0 .*◣'
}

test_the_inspector_tells_a_frames_use_from_its_slack() {
	view frames.rtm
	go_to 0.021
	see '^>.*frames on CPU 0' 'minor 1, in use for 5.00 ms'
	go_to 0.027
	see 'minor 1, slack for 5.00 ms'
}

test_why_goes_to_the_overrun_frame() {
	view frames.rtm
	press W
	see 'engine 13 overran minor frame 1' '^•.hog 20'
}

test_frames_in_ascii() {
	view LC_ALL=C frames.rtm
	see 'frames on CPU 0 .*M.*F\$+V'
}
