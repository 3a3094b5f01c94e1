# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the rows show, and how they are chosen and ordered.

test_cpu_rows_name_what_ran() {
	view story.rtm
	see 'story.rtm · 2 CPUs · 121 events · none dropped' \
		'CPU 0 +·.*bash.*▓\[kworker/0:1\]▓' 'CPU 1 +·.*█hog█' 'interrupts +╷ +╷'
}

test_task_rows_show_each_state() {
	SIZE=100x40 view story.rtm
	see 'victim 101 +RT 50 ─.*ready░+█' 'dd 400 +─.*≈I/O≈+░█.*┅stopped┅' 'true 301 .*↳░+.*†'
}

test_lanes_lie_under_their_thread() {
	SIZE=100x40 view story.rtm
	see_order '▾victim 101' '1 late' 'user events +│( *◆){6}' 'spans' \
		'backlog +1\.\.81 +│▁+▂+▆+▇+' 'bash 300' 'system calls .*wait4' 'signal handlers .*█'
	SIZE=100x40 view story.rtm --from 0.0095 --to 0.0305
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
	see_no 'hog 200 +RT'
	press X
	see 'hog 200 +RT 80 ─'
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
	press o
	see '├▾victim 101' 'of 18'
	press Enter
	see '▸loop 100' 'of 13'
	see_no 'victim 101 +RT'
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
	see '^ ! late cycle .*…$'
	resize 250 70
	see '^ ! late cycle .*█ running [^…]*$'
}

test_title_rounds_the_window() {
	SIZE=80x24 view haystack.rtm --from 0 --to 2.18
	see '0\.0–2\.2 s'
}

test_an_exit_is_not_hidden_by_its_signal() {
	local to

	{
		task 10 10 parent
		task 11 11 child
		at 0 cpu0 context tid=11 pid=11 comm=child
		at 5000 cpu0 sigrecv sig=15 action=default
		at 5001 cpu0 exit code=0
		at 5002 cpu0 sigsend sig=17 target=10
		runs 5003 0 0 120 zombie
		at 100000 end
	} | mklog exit.rtm
	for to in 0.1 0.01 0.0051; do
		view exit.rtm --to $to --thread parent
		see 'CPU 0 .*█†' 'child 11 .*█†' 'parent 10 .*▷'
	done
}

test_a_loss_is_not_hidden_by_a_user_event() {
	{
		task 10 10 logger
		at 0 cpu0 context tid=10 pid=10 comm=logger
		at 1000 user10.10 user cpu=0 id=1
		at 50000 user10.10 user cpu=0 id=1
		at 50001 user10.10 dropped count=5 to_ns=50002us source=process
		at 50003 user10.10 user cpu=0 id=2
		at 70000 cpu0 dropped count=5 to_ns=75000us
		at 72000 user10.10 user cpu=0 id=3
		at 75000 cpu0 context tid=10 pid=10 comm=logger
		at 100000 end
	} | mklog lossy.rtm
	view lossy.rtm
	see 'logger 10 .*✗' 'user events +◆ +✗ +◆' 'CPU 0 .*✗╳{4}█'
	press Down Down
	search 2
	see 'TSTAMP_USER_EVENT 0\.050003' '^> +user events .*✗'
}

test_a_sleeper_that_the_log_has_not_shown_is_quiet() {
	{
		at 0 cpu0 context tid=0
		wakes 50000 0 10 120
		runs 50010 0 10 120 runnable
		runs 60000 0 0 120 sleeping
		at 70000 cpu0 dropped count=5 to_ns=90000us
		at 90000 cpu0 context tid=0
		at 100000 end
	} | sed '1i 0us note task tid=10 pid=10 comm=sleeper' | mklog snapshot.rtm
	SIZE=160x40 view snapshot.rtm
	see 'sleeper 10 +.┈{60,}[^╱]+╱unknown╱+$' '┈ not seen yet'
}
