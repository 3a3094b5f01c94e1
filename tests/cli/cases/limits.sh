# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The limits on files in doc/reference/limits.md: input at each, and just past it.

MIB=$((1 << 20))

# within MIB COMMAND...: with so much address space, and files of as much.
within() {
	(ulimit -v $(($1 << 10)) -f $(($1 << 10)) && exec "${@:2}")
}

# taken MIB FILE
taken() {
	exits 0 within "$1" rtview check "$2"
}

# refused MIB FILE REGEX
refused() {
	refuses 1 "$3" within "$1" rtview check "$2"
}

# flawed MIB FILE REGEX: the rest is read, with a warning, and check fails.
flawed() {
	exits 0 within "$1" rtview stats "$2"
	contains said "^rtview: warning: .*$3"
	exits 1 within "$1" rtview check "$2"
}

# repeated COUNT CHARACTER
repeated() {
	head -c "$1" /dev/zero | tr '\0' "$2"
}

# as_text_form FILE: of the lines on standard input.
as_text_form() {
	{ echo '%rtmon text 1'; cat; echo %end; } > "$1"
}

# marker CPU TID TEXT: a line of ftrace's.
marker() {
	echo "task-$2 [$1] ..... 1.000000: tracing_mark_write: $3"
}

test_limit_on_a_chunk() {
	mklarge bytes $MIB at.rtm
	mklarge bytes $((MIB + 1)) past.rtm
	taken 128 at.rtm
	flawed 128 past.rtm 'is damaged: skipped 1 chunk'
}

test_limit_on_chunks_of_one_time() {
	mklarge overlapping 256 at.rtm
	mklarge overlapping 257 past.rtm
	mklarge successive 257 apart.rtm
	taken 1024 at.rtm
	refused 128 past.rtm 'its chunks of one time unpack to over 256 MiB'
	taken 192 apart.rtm
}

test_limit_on_notes() {
	mklarge notes 64 at.rtm
	mklarge notes 65 past.rtm
	taken 128 at.rtm
	refused 128 past.rtm 'its notes unpack to over 64 MiB, and over 64 times its size'
	# Bytes after the end are damage, and make the file large enough.
	truncate -s $((65 * MIB / 64)) past.rtm
	flawed 128 past.rtm 'is damaged'
}

test_limit_on_gzip() {
	local size

	for size in at:0 past:1; do
		{ echo '%rtmon text 1'; echo %end; } > text
		yes "#$(repeated 1000 ' ')" | head -c $((64 * MIB + ${size#*:} - 19)) >> text || true
		gzip < text > "${size%:*}.gz"
	done
	taken 128 at.gz
	refused 128 past.gz 'past.gz is past a limit: it unpacks to over 64 MiB, and over 256 times its size'
	taken 128 text
	mklarge bytes 1 log.rtm
	refused 128 <(cat log.rtm /dev/zero | gzip) 'it unpacks to over 64 MiB'
}

test_limit_on_what_is_no_trace() {
	refused 128 /dev/zero 'is not an rtmon log'
	refused 128 <(gzip < /dev/zero) 'is not an rtmon log'
	yes "$(repeated 1023 x)" | head -c $((16 * MIB)) > chatter || true
	{ tail -n +2 chatter; marker 0 1 hello; } > at.txt
	{ cat chatter; marker 0 1 hello; } > past.txt
	taken 128 at.txt
	refused 128 past.txt 'no line in its first 16 MiB'
}

test_limit_on_a_line() {
	local size

	for size in at:0 past:1; do
		{ marker 0 1 hello; repeated $((MIB - 1 + ${size#*:})) '#'; echo; } > "${size%:*}.txt"
		tail -1 "${size%:*}.txt" | as_text_form "${size%:*}.form"
	done
	taken 128 at.txt
	taken 128 at.form
	flawed 128 past.txt 'line 2 \(over 1 MiB long'
	flawed 128 past.form 'line 2 \(over 1 MiB long'
	exits 1 within 128 rtview check <(marker 0 1 hello; repeated $((200 * MIB)) x)
	contains said 'has 1 line that cannot be read'
}

# Each of these lines matches the start of a layout in 65,536 ways.
test_limit_on_backtracking() {
	awk 'BEGIN {
		for (s = ") 1 + 1 "; length(s) < 500000;) s = s s
		while (n++ < 40) print "task-1 [0] ..... 1.000000: block_rq_issue: 8,0 W 1 (" s
	}' > hostile.txt
	exits 0 within 128 rtview stats --json hostile.txt
	equal "$(jq .events out)" 40
}

test_limit_on_cpus() {
	local cpu

	for cpu in 1023 1024; do
		mklog fact$cpu.rtm <<< "fact cpus 0-$cpu"
		{ marker 0 1 hello; marker $cpu 1 hello; } > $cpu.txt
		as_text_form $cpu.form <<< "0 kernel [$cpu] 1 TSTAMP_EV_SIGRETURN"
		printf '%s\n' "stream channel $cpu" 'packet 1 9' '5 step u64:n=1' | mkctf $cpu.ctf
	done
	for cpu in fact1023.rtm 1023.{txt,form,ctf}; do
		taken 256 "$cpu"
	done
	refused 128 fact1024.rtm 'CPU 1024 is past the limit of 1024 CPUs'
	flawed 128 1024.txt 'its CPU is above 1023'
	flawed 128 1024.form 'a CPU is \[0\] to \[1023\]'
	flawed 256 1024.ctf 'has CPU 1024 in the stream channel, past the limit'
}

# Besides the children, there are their parent and the idle task.
test_limit_on_tasks() {
	mklarge tasks $((2097152 - 2)) at.rtm
	mklarge tasks $((2097152 - 1)) past.rtm
	taken 1536 at.rtm
	refused 1536 past.rtm 'past the limit of 2097152 tasks'
}

test_limit_on_names_and_tracks() {
	mklarge names 4194304 names.rtm
	refused 384 names.rtm 'past the limit of 4194304 names of tasks'
	mklarge tracks 4194304 tracks.rtm
	refused 768 tracks.rtm 'past the limit of 4194304 tracks'
}

test_limit_on_losses_leaves_no_output() {
	mklarge losses 1048577 past.rtm
	mkdir place
	refuses 1 'past the limit of 1048576 losses at one time' \
		within 256 rtview convert past.rtm --from 0.5 -o place/out.csv
	equal "$(ls -A place)" ''
}

test_limit_on_mappings_in_a_cut() {
	mklarge heirs 1000 heirs.rtm
	exits 0 within 384 rtview convert heirs.rtm --from 0.5 -o cut.rtm
}

test_limit_on_time() {
	local years=$((3653 * 86400))

	as_text_form at.form <<< "$years user [0] 1 TSTAMP_USER_EVENT"
	as_text_form past.form <<< "$years.000000001 user [0] 1 TSTAMP_USER_EVENT"
	{ marker 0 1 a; marker 0 1 b | sed "s/1.000000/$((years + 1)).000000/"; } > at.txt
	{ marker 0 1 a; marker 0 1 b | sed "s/1.000000/$((years + 1)).000001/"; } > past.txt
	taken 128 at.form
	taken 128 at.txt
	flawed 128 past.form 'up to ten years'
	refused 128 past.txt 'more than ten years apart'
}

test_limit_on_nesting() {
	local depth

	for depth in {0..64}; do marker 0 1 "B|1|span$depth"; done > spans.txt
	within 128 rtview convert spans.txt -o spans.rtm
	expect spans 'map(.args.depth) | .[62:]' '[62, 63, 63]'

	# The seventh takes the place of the sixth, whose exit then has no entry.
	{
		for depth in {1..7}; do echo "${depth}ms cpu0 intrentry name=$depth"; done
		for depth in {7..1}; do echo "$((15 - depth))ms cpu0 intrexit name=$depth"; done
	} | mklog interrupts.rtm
	equal "$(rtview convert interrupts.rtm -o - --format csv | awk -F, '/INTREXIT/ { print $13 / 1e6 }' | xargs)" \
		'1 0 5 7 9 11 13'
}

test_limit_on_a_record() {
	local size

	for size in 65535 65536; do
		as_text_form $size.form <<< "0 user [0] 1 TSTAMP_USER_MARK name=$(repeated $size x)"
	done
	taken 128 65535.form
	flawed 128 65536.form 'name is a text, and cannot have that value'
	marker 0 1 "$(repeated 65536 x)" > long.txt
	within 128 rtview convert long.txt -o long.rtm
	expect long '.[0].args.name | length' 65535
}

# header_limit COUNT REGEX AWK: a header of the lines that it prints for n=COUNT, and for one more.
header_limit() {
	local letters='function letters(n,  s) { for (s = "x"; length(s) < n; s = s s); return substr(s, 1, n) }'

	awk -v n="$1" "$letters BEGIN { $3 }" | as_text_form at.form
	awk -v n=$(($1 + 1)) "$letters BEGIN { $3 }" | as_text_form past.form
	taken 128 at.form
	refused 128 past.form "$2"
}

test_limit_on_the_text_forms_header() {
	local record='%record LATER 250 event user -1 \"\"'

	header_limit $((960 << 10)) 'the facts have over 960 KiB' 'print "%fact a " letters(n - 3)'
	header_limit 300 'over 300 sections' 'while (n--) print "%section a cached"'
	header_limit 65536 'over 65536 such lines' \
		'for (i = 1; i <= n; i++) print "%clocks monotonic=" i " boottime=" i " realtime=0"'
	header_limit 256 'a default has at most 256 bytes' \
		'print "%encode TSTAMP_USER_MARK default=" letters(n) " name"'
	header_limit 16 'a record has at most 16 fields' \
		"s = \"$record\"; while (n--) s = s \" f\" n \":u8:DEC\"; print s"
	header_limit 8192 'a declaration has at most 8192 bytes' \
		"s = \"$record #\"; print s letters(n + length(\"%record \") - length(s))"
}

# libbabeltrace2 runs out of memory on the first length, and takes the second for the end.
test_limit_on_a_length_in_ctf() {
	local length

	for length in 0x7fffffff 0xffffffff; do
		mkctf $length <<- END
			declare typedef struct { u32 n; u8 all[n]; } list;
			stream sound 0
			packet 1 9
			4 step u64:n=1
			stream vast 1
			packet 1 9
			4 step u64:n=1
			5 vast list:list=u32/$length
		END
		flawed 512 $length 'vast.*(damaged|cannot be decoded)'
	done
}
