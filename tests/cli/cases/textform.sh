# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# A log as text: what is written, what may be written by hand, and what is bad.

as_text() {
	rtview convert "$@" --format text -o -
}

reports() {
	local command

	for command in dump stats why profile; do
		rtview "$command" --json "$1" 2> /dev/null || echo "no $command"
	done
}

# round_trip LOG: leaves the text in LOG.txt.
round_trip() {
	as_text "$1" > "$1.txt"
	equal "$(reports "$1.txt")" "$(reports "$1")"
	equal "$(as_text "$1.txt")" "$(< "$1.txt")"
	equal "$(LC_ALL=C tr -d '\n -~' < "$1.txt")" ''
}

# by_hand NAME: the lines given, between the first and the last.
by_hand() {
	{ echo '%rtmon text 1'; cat; echo %end; } > "$1.txt"
}

# picked FILE FILTER: of each event that can be read.
picked() {
	rtview dump --json "$1" 2> said | jq -cs "map($2)"
}

test_text_converts_back_to_the_same_log() {
	local log

	story
	secrets
	busy
	rtview convert secrets.rtm -o safe.rtm --redact
	for log in story secrets busy safe; do
		round_trip $log.rtm
		rtview check $log.rtm.txt
	done
	contains busy.rtm.txt '^# Recorded on "test"' '^%section labels cached' \
		'^%record TSTAMP_EV_SWITCH 32 event task .* next:u24:TID:safe ' \
		'^0.004500000 kernel \[0\] 10\(shell\) TSTAMP_EV_SWITCH next=20\(boxed\) prev_state=io ' \
		' TSTAMP_EV_CPUCOUNTER_INTR name=1\(timer\)$' ' sig=15\(SIGTERM\) target=12\(brief\) '
	contains safe.rtm.txt ' TSTAMP_USER_EVENT id=7$'
}

test_text_keeps_what_a_cut_or_damaged_log_lacks() {
	local at

	story
	head -c $(($(stat -c %s story.rtm) - 1100)) story.rtm > cut.rtm
	at=$(LC_ALL=C grep -abo bash story.rtm | tail -1)
	printf c | dd of=story.rtm bs=1 seek="${at%:*}" conv=notrunc status=none
	round_trip cut.rtm
	round_trip story.rtm
	contains cut.rtm.txt '^%cut$'
	contains story.rtm.txt ' kernel \[1\] [-0-9]+ GAP .*cause=damaged'
	exits 1 rtview check cut.rtm.txt
}

test_text_keeps_hostile_names() {
	mklog names.rtm <<- 'END'
		fact command a "b" \ # c
		0 note label label=1 name=\x22)\x20#\x5c
		0 note task tid=10 pid=10 comm=a\x20b=1\x0a\x1b[2J\xff\x22)\x5c
		0 cpu0 context tid=10 pid=10
		1ms cpu0 intrentry name=1
		2ms cpu0 exec path=\x0d\x0a%end\x0a\x00\xef\xbb\xbf
		3ms cpu0 rename target=10 comm=0123456789abcdef
		4ms cpu0 foreign name=1 fields=0x61,0,0x22,0x2c,0,0x62,0,0
		5ms cpu0 foreign fields=0x61,0,0x62
	END
	round_trip names.rtm
	contains names.rtm.txt ' fields="a":"\\",","b":""$'
	equal "$(awk '/^[0-9.]+ kernel/ { print $5 }' names.rtm.txt | grep -c '^[A-Z_/0-9]*$')" 6
}

test_text_leans_on_earlier_lines_only_for_copied_stacks() {
	mklog stacks.rtm <<- 'END'
		0 note stack_block block=0 bytes=1
		0 note stack_block block=1 bytes=2
		0 note stack_copy copy=2 registers=1 blocks=0,0,0,0
		0 note stack_block block=3 bytes=3
		0 note stack_copy copy=4 registers=3
		0 note stack_copy copy=5 registers=0
	END
	round_trip stacks.rtm
	contains stacks.rtm.txt 'STACK_BLOCK bytes=02$' 'STACK_BLOCK block=3 ' 'registers\+=2 ' 'registers-=3 '
}

test_text_may_be_compressed_piped_or_saved_on_another_system() {
	local form

	busy
	as_text busy.rtm > plain
	gzip < plain > packed
	sed '1s/^/\xef\xbb\xbf/; s/$/\r\n\r/' plain > windows
	tr '\n' '\r' < plain > mac
	printf %s "$(< plain)" > unended
	for form in packed windows mac unended; do
		exits 0 as_text - < <(cat $form)
		cmp out plain
		equal "$(< said)" ''
	done
}

test_the_manuals_examples_are_read() {
	awk '/^    %rtmon/ { file = "example" ++n ".txt" } file { print > file } /^    %end/ { file = "" }' \
		"$top/doc/reference/text-form.md"
	rtview check example1.txt
	equal "$(rtview stats --json example1.txt | jq -c '.threads[0] | [.comm, .ready_ns, .run_ns]')" \
		'["control",500000,1500000]'
	equal "$(picked example2.txt '[.ns / 1e6, .args.value]')" '[[1,500],[11,503],[21,498],[31,499],[41,500]]'
	equal "$(< said)" ''
}

# Every later release must read this as it stands.
test_version_1_is_read() {
	cat > one.txt <<- 'END'
		%rtmon text 1
		%fact classes "intr,task,user"
		%clocks monotonic=5000000000 boottime=5000000000 realtime=1700000000000000000
		%clocks monotonic=5500000000 boottime=9500000000 realtime=1700000004500000000
		%length 1.000000000
		%section names cached # a comment
		%section ring timed 1
		%record TSTAMP_EV_EXIT 39 event task -1 "" code:s16:DEC:safe:optional signal:u8:SIGNAL:safe:optional
		%encode TSTAMP_EV_EXIT plain code
		0 names LABEL label=3 kind=tick level="CPU tick" name=timer
		0 tasks TASK tid=10 pid=10 comm="a \"b\"\x21" affinity=03
		0.1 ring [2] 10(anything) TSTAMP_EV_CPUCOUNTER_INTR name=3(wrong)
		0.2 kernel [2] 10 TSTAMP_EV_BOOST target=0xa old_prio=-1 new_prio=010 donor=?
		0.3 user [-] 10/11 TSTAMP_USER_EVENT qual=1,0xffffffffffffffff id=7
		0.4 kernel [2] - TSTAMP_EV_DROPPED to_ns=0.45
		0.5 kernel [2] 10 TSTAMP_UNKNOWN/22 fields="a":"1","b":""
		0.6 kernel [2] 10 TSTAMP_EV_EXIT code=-2
		%end
	END
	rtview convert one.txt -o one.rtm 2> said
	equal "$(< said)" ''
	expect one '.[0] | [.cpu, .comm, .args.name, .args.level]' '[2, "a \"b\"!", "timer", 6]' \
		'.[1].args | [.target, .old_prio, .new_prio, .donor]' '[10, -1, 10, null]' \
		'.[2] | [.cpu, .pid, .tid, .args.qual]' '[null, 10, 11, ["0x1", "0xffffffffffffffff", "0x0", "0x0"]]' \
		'.[3].args | [.count, .to_ns]' '[null, 450000000]' \
		'.[4].args.fields' '{a: "1", b: ""}' '.[5].args | [.code, .signal]' '[-2, null]'
	equal "$(as_text one.rtm | grep -E '^%(clocks|length)')" "$(grep -E '^%(clocks|length)' one.txt)"
}

test_encodings_change_in_mid_file() {
	by_hand coded <<- 'END'
		1 user [0] 1 TSTAMP_USER_COUNTER value=10
		%encode TSTAMP_USER_COUNTER default="two words" name
		%encode TSTAMP_USER_COUNTER delta value
		%encode time delta
		+0.5 user [0] 1 TSTAMP_USER_COUNTER value-=15
		3 user [0] 1 TSTAMP_USER_COUNTER value=-7 name=own
		%encode TSTAMP_USER_COUNTER stride=-2 value
		%encode time stride=2
		+ user [0] 1 TSTAMP_USER_COUNTER
		+ user [0] 1 TSTAMP_USER_COUNTER value=100
		+ user [0] 1 TSTAMP_USER_COUNTER
		%encode TSTAMP_USER_COUNTER plain value name
		10 user [0] 1 TSTAMP_USER_COUNTER value=1
		11 user [0] 1 TSTAMP_USER_COUNTER value=1 name=last
	END
	equal "$(picked coded.txt '[.ns / 1e9, .args.value, .args.name[:3]]')" \
		'[[1,10,""],[1.5,-5,"two"],[3,-7,"own"],[5,-9,"two"],[7,100,"two"],[9,98,"two"],[11,1,"las"]]'
	contains said '1 line that cannot be read, line 14 \(it lacks name\)'
}

test_a_bad_line_shifts_no_later_value() {
	local spoil

	by_hand coded <<- 'END'
		%encode TSTAMP_USER_COUNTER delta value
		%encode TSTAMP_USER_EVENT stride=1 id
		1 user [0] 1 TSTAMP_USER_COUNTER value=10
		1 user [0] 1 TSTAMP_USER_EVENT id=1
		2 user [0] 1 TSTAMP_USER_COUNTER value+=1 SPOIL
		3 user [0] 1 TSTAMP_USER_COUNTER value+=1
		3 user [0] 1 TSTAMP_USER_EVENT
		4 user [0] 1 TSTAMP_USER_COUNTER value=13
		5 user [0] 1 TSTAMP_USER_COUNTER value+=1
	END
	for spoil in 'what=1' '\x00' 'name="open'; do
		# A NUL among its first bytes would make it a binary file.
		sed "1s/$/ # $(printf %0600d 0)/; s/SPOIL/$spoil/" coded.txt > spoilt.txt
		equal "$(picked spoilt.txt '.args | .value // .id')" '[10,1,13,14]'
		contains said '3 lines that cannot be read; the first is line 6 '
		exits 1 rtview check spoilt.txt
	done
}

test_a_bad_line_is_quoted_with_its_cause() {
	local line why

	while IFS='|' read -r line why; do
		by_hand bad <<< "1 kernel [0] 1 TSTAMP_EV_SIGRETURN"$'\n'"$line"
		equal "$(picked bad.txt .ns)" '[1000000000]'
		contains said "line 3 \\($why"
	done <<- 'END'
		hello|it starts with no time
		1e9 kernel [0] 1 TSTAMP_EV_SIGRETURN|it does not start with seconds
		999999999 kernel [0] 1 TSTAMP_EV_SIGRETURN|it does not start with seconds, up to ten years
		+1 kernel [0] 1 TSTAMP_EV_SIGRETURN|it needs %encode time delta
		0.5 kernel [0] 1 TSTAMP_EV_SIGRETURN|it is earlier than the last record of its CPU
		2 kern [0] 1 TSTAMP_EV_SIGRETURN|no section is called 'kern'
		2 kernel [1024] 1 TSTAMP_EV_SIGRETURN|a CPU is
		2 kernel [-] 1 TSTAMP_EV_SIGRETURN|a kernel record needs a CPU
		2 kernel [0] bash TSTAMP_EV_SIGRETURN|a task is
		2 kernel [0] 1 SWITCH|no record is called 'SWITCH'
		2 kernel [0] 1 TIME clock=5|TIME is only for
		2 kernel [0] 1 TSTAMP_EV_EXIT code=32768|code is a s16
		2 kernel [0] 1 TSTAMP_EV_EXIT code=1 code=2|it has code twice
		2 kernel [0] 1 TSTAMP_EV_SWITCH next=2 prev=1|TSTAMP_EV_SWITCH stores no field 'prev'
		2 kernel [0] 1 TSTAMP_EV_EXIT code+=1|code is not encoded as a delta
		2 kernel [0] 1 TSTAMP_EV_SWITCH next=16777216|next is a u24
		2 kernel [0] 1 TSTAMP_EV_SWITCH prev_state=dozing|prev_state is a u8
		2 kernel [0] 1 TSTAMP_EV_RENAME comm=0123456789abcdefg|comm is a comm
		2 user [0] 1 TSTAMP_USER_EVENT qual=1,2,3,4,5|qual is a u64x4
	END
}

test_a_cpu_is_unknown_where_a_line_of_its_is_bad() {
	by_hand bad <<- 'END'
		%fact classes task
		0 kernel [0] 0 CONTEXT
		1 kernel [0] 0 TSTAMP_EV_SWITCH next=10 prev_state=runnable
		2 kernel [0] 10 TSTAMP_EV_SWITCH nxt=0
		3 kernel [0] 0 TSTAMP_EV_IDLE_EXIT
	END
	equal "$(rtview stats --json bad.txt 2> said | jq -c '.cpus[0] | [.task_ns, .lost_ns]')" '[0,2000000000]'
}

test_a_cut_text_gives_its_whole_lines_and_says_so() {
	local size whole

	story
	as_text story.rtm > story.txt
	whole=$(rtview dump story.txt)
	for size in 5 6 8 30 75 200 400; do
		head -c -$size story.txt > cut.txt
		exits 0 rtview dump cut.txt
		contains said 'lacks its last line, %end' 'cut short'
		[[ -s out && $whole == "$(< out)"* ]] || fail "less $size bytes, it has other events"
		exits 1 rtview check cut.txt
	done
}

test_a_bad_header_is_refused_by_its_cause() {
	local line why

	while IFS='|' read -r line why; do
		by_hand bad <<< "$line"
		refuses 1 "bad.txt cannot be read from line 2 on \\($why" rtview dump bad.txt
	done <<- 'END'
		%fcat host a|no metadata line starts with %fcat
		%fact host a b|'b' is one word too many
		%fact requires zstd|no fact can be called
		%clocks monotonic=1|it should be %clocks
		%record TSTAMP_EV_EXIT 39 event task -1 "" code:u64:DEC|no release lays out TSTAMP_EV_EXIT
		%record MINE 39 event task -1 ""|record 39 is TSTAMP_EV_EXIT
		%record MINE 251 event task -1 "" a:text:TEXT b:u8:DEC|a record has at most 251 bytes
		%record MINE 251 event task -1 "" a:float:DEC|no type is called 'float'
		%encode TSTAMP_EV_EXEC delta path|path is not one number
		%encode TSTAMP_EV_EXIT stride code|an encoding is
		%encode TSTAMP_EV_EXIT default=x code|code cannot be 'x'
	END
	echo '%rtmon text 2' > later.txt
	refuses 1 'version 2 of the text form.*use a later rtmon' rtview dump later.txt
	refuses 1 'line 3 on .it must be later' rtview dump - \
		< <(echo '%rtmon text 1'; yes '%clocks monotonic=5 boottime=5 realtime=5')
}

test_reading_stops_at_a_bad_metadata_line() {
	by_hand bad <<- 'END'
		1 user [0] 1 TSTAMP_USER_EVENT
		%encode TSTAMP_USER_EVENT defalt=5 id
		2 user [0] 1 TSTAMP_USER_EVENT
	END
	equal "$(picked bad.txt .ns)" '[1000000000]'
	contains said 'cannot be read from line 3 on'
}

test_records_of_a_later_release_survive_every_copy() {
	local copy

	by_hand later <<- 'END'
		%fact host board
		%clocks monotonic=1000 boottime=1000 realtime=1000
		%section radio timed 77
		%record TSTAMP_EV_BEAM 251 event net 900 "power=high on {via}" cpu:u16:ON_CPU:safe:hidden via:u16:LABEL:safe until:u64:CLOCK:safe to:text:TEXT
		%record ANTENNA 252 note meta -1 "" gain:s48:DEC:safe
		0 notes ANTENNA gain=-3
		0 labels LABEL label=9 irq=4 name=dish
		2 radio [1] 5/6 TSTAMP_EV_BEAM via=9 until=3 to=secret
	END
	sed 's/=1000/=9000001000/g; s/dish/horn/' later.txt > next.txt
	rtview convert later.txt -o later.rtm -z
	round_trip later.rtm
	contains later.rtm.txt 'ANTENNA gain=-3$'
	equal "$(grep -c %fact later.rtm.txt)" 1
	rtview convert later.rtm -o part.rtm --from 1
	rtview convert later.rtm -o safe.rtm --redact
	rtview convert later.rtm next.txt -o both.rtm
	equal "$(for copy in later part safe both; do
		picked $copy.rtm '[.cpu, .tid, .args.via, .args.until / 1e9, .args.to]'
	done | xargs)" \
		'[[1,6,dish,3,secret]] [[1,6,dish,2,secret]] [[1,6,null,3,null]] [[1,6,dish,3,secret],[1,6,horn,12,secret]]'
	equal "$(count_secrets safe.rtm)" 0
}

test_a_full_disk_is_an_error() {
	story
	refuses 1 'cannot write.*No space left' bash -c 'rtview convert story.rtm --format text -o - > /dev/full'
}
