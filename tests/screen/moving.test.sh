# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Zooming, panning, intervals, stepping, links, searching and the mouse.

test_zoom_reaches_nanoseconds_and_returns() {
	view haystack.rtm
	search sigsend
	press -N 30 +
	see ' 1 ns/col' '▼ 4.000070000 s' 'no closer zoom' 'CPU 0 .*▷'
	press -N 30 -
	see '0.0–10.0 s' '▼ 4.000070 s'
	press + + a
	see '0.0–10.0 s'
}

test_arrows_and_vi_keys_move_alike() {
	view story.rtm
	press v Down Down Home Right Right Right Right Left
	see 'row 3 of' '▼ 0.00389\d s'
	press k l h h
	see 'row 2 of' '▼ 0.002\d+ s'
}

test_pan_stops_at_the_ends() {
	view story.rtm --from 0 --to 0.02
	press L
	see ' 0.010\d?–0.030\d? s'
	press H H
	see ' 0.000\d?–0.020\d? s' "At the log's start"
	press End
	see '0.100000 s ▼' '–0.100\d? s'
	press Home
	see '▼ 0.000000 s'
}

# Going round the views throws the kept columns away.
test_pan_shows_what_a_fresh_frame_does() {
	local panned

	view story.rtm --from 0.03 --to 0.05
	press L L H '~'
	see 'That key does nothing'
	panned=$(screen)
	press v v v 2
	see '\[2 Events\]'
	press 1 '~'
	see 'That key does nothing'
	[[ $(screen | sed -n 7,19p) == "$(sed -n 7,19p <<<"$panned")" ]] || fail "after a pan: $panned"
}

test_go_to_time() {
	view story.rtm --thread victim
	go_to 7
	see 'Go to time: 7 +the log runs from 0 to 0.100000 s'
	press BSpace
	enter 0.05
	see '▼ 0.050000 s' 'victim 101: ready on CPU 1 for 30.0 ms, from 0.040005 s'
}

test_select_an_interval_and_zoom_to_it() {
	view story.rtm
	go_to 0.04
	press m
	go_to 0.07
	press m
	see 'selected 30.0 ms' '├━+┤|├━+.*▼'
	press z
	see ' 0.038–0.07[12] s' '1 pushed'
	press ']'
	see ' 0.000–0.100 s'
}

test_zoom_to_the_bar() {
	view story.rtm --thread hog
	go_to 0.05
	press z
	see 'selected 30.0 ms'
}

test_push_pop_and_exchange() {
	view story.rtm --from 0.02 --to 0.04
	press '[' a
	see ' 0.000–0.100 s' '1 pushed'
	press "\\"
	see ' 0.020–0.040 s' '1 pushed'
	press ']' ']'
	see ' 0.000–0.100 s' 'No interval has been pushed'
}

test_step_in_the_row() {
	view story.rtm --thread hog
	see 'WAKING 0.038000S'
	press n n
	see 'SWITCH 0.070000S'
	press n
	see 'No later event in this row'
	press p
	see 'SWITCH 0.038010S'
}

test_step_by_kind_and_anywhere() {
	view story.rtm
	search event=user
	press Escape
	see_no '/event=user'
	press s s
	see 'USER_EVENT 0.030550S'
	press S
	see 'USER_EVENT 0.020550S'
	press .
	see 'USER_COUNTER 0.020650S'
	press , ,
	see 'SPAN_BEGIN 0.020150S'
}

test_follow_a_wake_up_to_its_waker() {
	view story.rtm
	search 'switch prev=301'
	press c
	see 'WAKING 0.024000S\[0\] true: woke bash'
	press e
	see 'SWITCH 0.025000S'
	search 'switch prev=hog'
	press c c
	see 'CPUCOUNTER_INTR 0.040000S\[1\]'
	press b b
	see 'SWITCH 0.070000S'
}

test_follow_a_signal_both_ways() {
	view story.rtm --thread true
	search sigsend
	press e
	see 'TSTAMP_EV_SIGRECV 0.026000S\[0\] bash: received signal SIGCHLD \(handler 0x401000\)' '>▾bash 300'
	press c
	see 'SIGSEND 0.024010S' '> true 301'
}

test_follow_a_fork_to_its_child_and_back() {
	view story.rtm --thread 300
	search fork
	press e
	see 'SWITCH 0.014000S' '> true 301'
	press b
	see 'FORK 0.005000S' '>▾bash 300'
}

# finds QUERY PATTERN: from the log's start.
finds() {
	press Home
	search "$1"
	see "$2"
}

test_search_by_event_task_number_field_and_duration() {
	view story.rtm
	finds sigrecv 'SIGRECV 0.026000S'
	finds hog 'WAKING 0.038000S'
	finds 7 'USER_EVENT 0.010550S'
	finds 'value>=64' 'COUNTER 0.080650S'
	finds sig=SIGCHLD 'SIGSEND 0.024010S'
	finds 'switch >20ms' 'at 0.070000000 s in hog 200; next was ready for 30.0 ms'
	finds 'intrexit >100us cpu=0' 'INTREXIT 0.034400S'
	finds 'intrexit >100 µs cpu=0' 'INTREXIT 0.034400S'
	finds 'switch duration>0.02S' 'next was ready for 30.0 ms'
	finds '#3' 'event +#3 '
	finds K22 'SYSCALL_BEGIN 0.006000S'
}

test_search_repeats_and_wraps() {
	view story.rtm
	search 'value>20'
	press n
	see 'COUNTER 0.090650S'
	press n
	see 'COUNTER 0.080650S' "went on from the log's start"
	press N
	see 'COUNTER 0.090650S' "went on from the log's end"
}

test_search_explains_a_bad_query() {
	view story.rtm
	search 'colour=red'
	see 'no event has a field colour'
	press C-u
	enter 'cpu=9'
	see 'No event matches cpu=9'
}

test_long_search_is_cancelled() {
	start rtview wide.rtm
	see ' events'
	search 'found-nowhere'
	see 'Searching at event [\d,]+ of [\d,]+; Esc cancels'
	press Escape
	see 'Search cancelled'
	press n
	see 'Searching'
	press C-c
	see 'Search cancelled'
}

test_mouse_clicks_a_mark_a_tab_and_the_overview() {
	view haystack.rtm
	click 38 7
	see 'INTREXIT 2.000050S' 'after 50.0 us'
	click 19 "$(screen | grep -n Inspector | cut -d: -f1)"
	see '\[2 Events\]'
	press + + +
	click 84 3
	see '[78].\d+–8.\d+ s'
}

test_mouse_drags_a_selection() {
	local type

	for type in tmux-256color xterm-256color; do
		view TERM=$type story.rtm
		mouse 0 60 11 M
		mouse 0 99 11 m
		see 'selected 50.6 ms' '> hog 200'
	done
}

test_mouse_wheel_zooms_and_scrolls() {
	view story.rtm
	mouse 64 62 6 M
	see ' 0.02\d–0.07\d s'
	mouse 65 5 6 M
	see 'row 4 of'
}
