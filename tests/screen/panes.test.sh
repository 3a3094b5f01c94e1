# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The inspector, event list, summary, legend, switches, help and hints.

test_inspector_gives_fields_causes_and_effects() {
	SIZE=100x50 view story.rtm
	search sigrecv
	see_order 'TSTAMP_EV_SIGRECV' 'event +#\d+ ' 'sig +SIGCHLD' 'handler +0x401000' \
		'causes +\w' 'effect +\w'
}

test_inspector_changes_radix() {
	view story.rtm
	search event=user
	see 'qual .*0x41424344'
	press r
	see 'qual +1 1094861636 8 0'
	press r
	see 'qual +01 010120441504 010 0'
	press r
	see 'qual +"\." "ABCD" "\." ""'
}

test_inspector_gives_symbol_and_source_line() {
	rtmond --source none -o real.rtm -- "$BUILD/examples/control-loop" &>/dev/null
	SIZE=160x50 view real.rtm
	search span_begin
	see 'address .*<\w+\+0x[0-9a-f]+>' 'source .*control-loop.c:\d+'
}

test_inspector_gives_the_stack() {
	SIZE=100x50 view sample.rtm
	see_order 'TSTAMP_EV_PROF_KERNEL' 'stack +vfs_read\+0x10' ' ksys_read\+0x20'
}

test_inspector_gives_a_whole_stack_at_each_of_its_records() {
	local record

	# shellcheck source=tests/cli/stacks/scene.sh
	. "$(dirname "${BASH_SOURCE[0]}")/../cli/stacks/scene.sh"
	stacks_script -fPIE | "$BUILD/tests/mklog" stacks.rtm
	SIZE=80x24 view --sysroot / stacks.rtm
	search late_switch
	see_order 'netmgr: late_switch' 'shows +where it gave way to a real-time thread that had waited 1.00 ms' \
		'kernel +=secret_poll\+0x1c  secret_card\n' ' +\\x1b\[2J\+0x2\n' ' row '
	search moment=blocked
	see_order 'servo: blocked' 'lock +secret_lock\n' 'kernel +down_read\+0x30\n'
	resize 80 50
	for record in lock_name user_stack; do
		search event=$record
		see_order "TSTAMP_EV_${record^^}" 'lock +secret_lock\n' 'kernel +down_read\+0x30\n' \
			' +secret_ioctl\+0x44  secret_card\n' ' +__x64_sys_ioctl\+0x94\n' ' program +\S+' \
			' +secret_step\+0x\w+  program.c:\d+\n' ' +secret_loop\+'
	done
}

test_inspector_gives_a_stripped_programs_frames_for_addr2line() {
	local address

	# shellcheck source=tests/cli/stacks/scene.sh
	. "$(dirname "${BASH_SOURCE[0]}")/../cli/stacks/scene.sh"
	stacks_script -fPIE | "$BUILD/tests/mklog" stacks.rtm
	cp secret-servo unstripped
	strip secret-servo
	SIZE=80x50 view --sysroot / stacks.rtm
	search event=user_stack
	see ' secret-servo\+0x\w+'
	for address in $(screen | grep -oP 'secret-servo\+\K0x\w+'); do
		addr2line -f -e unstripped "$address"
	done >functions
	grep -qx secret_step functions || fail "addr2line finds $(xargs <functions)"
}

test_inspector_gives_the_offset_in_a_missing_file() {
	# shellcheck source=tests/cli/stacks/scene.sh
	. "$(dirname "${BASH_SOURCE[0]}")/../cli/stacks/scene.sh"
	stacks_script -fPIE | "$BUILD/tests/mklog" stacks.rtm
	rm secret-servo
	SIZE=80x50 view --sysroot / stacks.rtm
	search event=user_stack
	see ' secret-servo\+0x[[:xdigit:]]{4}  offset in the file$'
}

test_inspector_grows_and_scrolls() {
	SIZE=80x24 view story.rtm
	see '\d+ more ↓' 'Tab more'
	press Tab NPage
	see 'effect +The \w+'
	press Escape 1
	see 'hog 200' '^ 1 Inspector'
}

test_event_list_shares_the_cursor() {
	SIZE=140x40 view story.rtm
	press 2
	search sigsend
	see 'TSTAMP_EV_SIGSEND' '│>0.024010000 \[0\] true .*sent signal'
	press Tab Down
	see '▼ 0.025000 s' 'TSTAMP_EV_SWITCH' '│>0.025000000'
}

test_summary_adds_up_the_selection() {
	view story.rtm
	go_to 0.04
	press m
	go_to 0.05
	press m 3 Tab
	see 'The selection: 10.0 ms' 'hog 200 +9.99 ms +10.0 us' 'victim 101 +- +(9.99|10.0) ms' \
		'dd 400 +1.99 ms +10.0 us +4.00 ms +4.00 ms' 'CPU 1 +9.99 ms +- +10.0 us'
	press Down Down Enter
	see '> hog 200'
}

test_summary_never_cuts_a_figure() {
	SIZE=132x32 view haystack.rtm
	press 3
	see 'blocked +I/O +unknown$' 'ping 10 .* (-|[\d.]+ [mun]?s)$'
	resize 160 32
	see 'unknown +events$' 'ping 10 .* 100,00\d$'
}

test_legend_lists_states_and_glyphs() {
	SIZE=100x70 view story.rtm
	press 4
	see '░ ready +wants a CPU' '╳ lost' '▶ sigrecv'
}

test_interrupt_exits_are_hidden_until_switched_on() {
	SIZE=100x70 view story.rtm
	press Home . .
	see 'WAKING 0.003000S'
	press , 5
	see '\[x\] . intrentry' '\[ \] . intrexit'
	click 5 "$(screen | grep -n '\] . intrexit' | cut -d: -f1)"
	press 1 .
	see 'INTREXIT 0.002510S'
}

test_states_can_be_switched_off() {
	view story.rtm --thread victim
	press 5
	press -N 12 NPage
	press Up Up Up Space
	see '> *\[ \] ░ ready'
	press 1
	see 'victim 101 .*↗ {15}'
}

test_help_lists_every_binding() {
	local help

	SIZE=170x50 view story.rtm
	press '?'
	see 'Mouse'
	while read -r help; do
		see "\\Q$help\\E"
	done < <(keytable | sed -n 's/^| `.* | \(.*\) |$/\1/p')
	press q
	see 'CPUs and tasks'
}

test_hints_follow_the_situation() {
	SIZE=80x24 view story.rtm
	see '\+/- zoom .* \? help'
	press m l
	see 'z zoom to it' 'Esc done'
	press '~'
	see 'That key does nothing; \? lists the keys'
}

test_manual_has_the_table_of_keys() {
	keytable | diff - <(sed -n '/^| keys |/,/^$/{/./p}' "$HERE/../../doc/reference/viewer.md") ||
		fail "doc/reference/viewer.md is stale: paste in what build/tests/keytable prints"
}

test_first_screen_hints_at_the_worst_cycle() {
	SIZE=80x24 view story.rtm
	see 'W/E worst'
}

test_status_shows_where_it_cuts_a_search() {
	view story.rtm
	search 'switch task=victim >20000us'
	see '/switch task=victim >20000us$'
	press Home / C-u
	enter 'switch task=victim >20000000ns'
	see '/switch task=victim >20000000…$'
}

# The states keep their colours: 172 is ready, 35 running and 244 grey.
test_chain_keeps_its_colours_and_the_rest_fades() {
	view story.rtm
	press W
	see '_ explained below'
	see_painted 'victim.*;172m(\e\[\d+m)*ready' 'hog.*;244m[^\e]*█.*\e\[4m.*;35m'
	eventually 'no red' lacks painted '(victim 101|hog 200).*RT.*;196m'
}
