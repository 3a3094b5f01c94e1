# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the rows show, and how they are chosen and ordered.

test_cpu_rows_name_what_ran() {
	view story.rtm
	see 'story.rtm · 2 CPUs · 121 events · none dropped' \
		'CPU 0 +·.*bash.*▓\[kworker/0:1\]▓' 'CPU 1 +·.*█hog█' 'interrupts +╷ +╷'
}

test_task_rows_show_each_state() {
	view story.rtm
	see 'victim 101 +─.*ready░+█' 'dd 400 +─.*≈I/O≈+░█.*┅stopped┅' 'true 301 +│ +↳░+.*†'
}

test_lanes_lie_under_their_thread() {
	view story.rtm
	see_order 'loop 100' '├▾victim 101' 'user events +│( +◆){6}' 'spans' \
		'backlog +1\.\.81 +│ +▁+▂+▆+▇+' 'bash 300' 'system calls .*wait4' 'signal handlers .*█'
	view story.rtm --from 0.0095 --to 0.0305
	see 'spans .*█step' 'signal handlers .*█SIGCHLD█'
}

test_cpu_opens_into_its_levels() {
	view story.rtm
	press v
	see 'CPU view' 'row 1 of 4'
	press Enter
	see_order '▾CPU 0' 'interrupts' '6 .*tick' '12 .*network' '▸CPU 1'
	press Enter
	see 'row 1 of 4'
}

test_context_view_has_interrupts_first_and_idle_last() {
	SIZE=100x50 view story.rtm
	press v v
	see_order 'Context view' 'eth0' 'timer' 'loop 100' 'victim 101' 'sleeper 600' \
		'idle CPU 0' 'idle CPU 1'
}

test_interrupted_task_is_ready() {
	view haystack.rtm --thread pong --from 1.99999 --to 2.00007
	see 'pong 11 +█on CPU 0▒░ready░{40,}▒█on CPU 0'
}

test_rare_events_survive_the_whole_log() {
	view haystack.rtm
	see 'CPU 0 .*▷.*◆.*✗' 'interrupts +▁+▲▁+╳▁+$' 'whole log 10.0 s +█+╳█+' '12 dropped'
}

test_lost_span_is_marked_and_leaves_tasks_unknown() {
	view odd.rtm
	see '1,234 dropped' 'CPU 0 .*✗lost╳{8}' 'whole log .*█╳{15,17}█' ' 12 .*█╱unknown╱+█'
}

test_last_column_is_judged_by_the_time_that_it_has() {
	view haystack.rtm
	see 'ping 10 .*▒$' 'CPU 0 .*█$'
}

test_name_leaves_a_peak_in_view() {
	view peak.rtm
	see 'CPU 0 +.▁+▆▁*steady▁'
}

test_overview_brackets_the_window() {
	view story.rtm --from 0.05 --to 0.06
	see 'whole log 100 ms +[^ ]{36,38}\[[^ ]{8,10}\]'
}

test_key_line_explains_what_is_drawn() {
	view odd.rtm
	see '^ ╳ lost  █ running .* ╱ unknown'
	see_no 'sigsend'
}

test_hostile_names_stay_text() {
	view odd.rtm
	see '\\x1b\[2J\\x1b\]0;own\\x07' 'bad\\xff\\u009b 11' '制御ループ 12'
	! has_state '#{pane_title}' own || fail "a task set the terminal's title"
}

test_rows_sort() {
	SIZE=100x40 view story.rtm
	press o
	see_order 'hog 200' 'kworker' 'bash 300' 'sorted by run time'
	press o
	see_order 'victim 101' 'dd 400' 'hog 200' 'sorted by ready time'
	press o
	see_order 'hog 200' 'victim 101' 'bash 300' 'sorted by priority'
	press o
	see_order 'bash 300' 'dd 400' 'hog 200' 'sorted by name'
	press o
	see_order 'kworker/0:1 30' 'loop 100' 'hog 200' 'sorted by number'
	press O
	see 'sorted by name'
}

test_rows_start_at_the_thread_that_kept_a_long_name() {
	view namesake.rtm --thread a_very_long_name_indeed
	see '^>.a_very_long_nam 10 '
}

test_rows_pin() {
	view crowd.rtm --thread job77
	press P NPage NPage NPage
	see_order 'row 4\d of 10256' '• job77 1077' 'CPU 3\d'
}

test_rows_hide_and_return() {
	view story.rtm --thread hog
	press x
	see '1 hidden' 'X unhide'
	see_no 'hog 200 +─'
	press X
	see 'hog 200 +─'
}

test_rows_filter() {
	view story.rtm
	press f
	enter 'hog,cpu 1'
	see 'row 1 of 3' 'CPU 1' 'hog 200' 'rows: hog,cpu 1'
	press f C-u
	enter nobody
	see 'No row passes the filter'
	press Escape
	see 'row 1 of 16'
}

test_process_folds() {
	view story.rtm --thread loop
	press Enter
	see '▸loop 100' 'of 12'
	see_no 'victim 101 +─'
}

test_cpu_option_picks_rows() {
	view crowd.rtm --cpu 7,200-201
	see_order 'row 1 of 10003' 'CPU 7 ' 'CPU 200' 'CPU 201' 'job'
}

test_many_cpus_and_tasks() {
	SIZE=250x70 view crowd.rtm
	see '256 CPUs' 'row 1 of 10256' 'CPU 40 .*job40'
	press NPage NPage NPage NPage NPage NPage NPage
	see 'CPU 255' 'job\d+ \d+'
	press f
	enter job9999
	see '> job9999 10999'
}

test_empty_log() {
	view empty.rtm
	press n + - L 2 3 e z v v 1
	see '0 events' 'Context view' 'No event at this instant'
}

test_bar_says_its_cpu_once() {
	view notched.rtm
	see 'steady 10 +.on CPU 0█+[▆▇]+█+[▆▇]+█+$'
}

test_key_line_admits_what_it_leaves_out() {
	SIZE=60x24 view story.rtm
	see '^ █ running .*…$'
	resize 250 70
	see '^ █ running [^…]*$'
}

test_title_rounds_the_window() {
	SIZE=80x24 view haystack.rtm --from 0 --to 2.18
	see '0\.0–2\.2 s'
}
