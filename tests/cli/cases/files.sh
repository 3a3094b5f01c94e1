# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# What rtview does to files, and what it does when they fail it.

# long_log NAME COUNT: has so many switches, in many chunks.
long_log() {
	awk -v count="$2" 'BEGIN {
		print "fact cpus 0-1\n0 cpu0 context tid=0\n0 cpu1 context tid=0"
		for (i = 1; i <= count; i++) {
			print i "us cpu" i % 2 " switch prev_state=sleeping next=" 10 + i % 6
			if (i % 500 == 0)
				print i "us flush"
		}
	}' | mklog "$1"
}

# long_trace COUNT: prints so many switches as ftrace does.
long_trace() {
	awk -v count="$1" 'BEGIN {
		for (i = 1; i <= count; i++)
			printf "t-%d [000] d..2 %.6f: sched_switch: prev_comm=t prev_pid=%d " \
				"prev_prio=120 prev_state=S ==> next_comm=t next_pid=%d next_prio=120\n",
				10 + i % 2, 1 + i / 1e6, 10 + i % 2, 11 - i % 2
	}'
}

test_convert_refuses_an_extension_that_names_no_format() {
	local out

	workday
	mkdir v1.2
	for out in x.html x.c x.rtm.bak x. v1.2/x.dat x.d/; do
		refuses 2 "extension of $out names no format: .*\.rtm, .*\.csv, or give --format" \
			rtview convert day.rtm -o "$out"
		[[ ! -e $out ]]
	done
	rtview convert day.rtm -o x.html --format rtm
	for out in plain ./dotted v1.2/plain LOUD.RTM; do
		rtview convert day.rtm -o "$out"
		cmp "$out" x.html
	done
	rtview convert day.rtm -o - | cmp - x.html
	rtview convert day.rtm -o slashed.ctf//
	[[ -s slashed.ctf/metadata ]]
}

test_convert_replaces_no_file_in_any_format() {
	local format out before

	workday
	mkdir -p place/folder
	echo 'int main;' | tee place/loop.c > place/folder/metadata
	cp day.rtm place
	ln -s nowhere place/dangling
	before=$(tar c place | cksum)
	for format in rtm text ctf perfetto chrome csv; do
		for out in place/{loop.c,day.rtm,folder,folder/,dangling}; do
			refuses 1 "cannot create $out: File exists" \
				rtview convert place/day.rtm -o "$out" --format "$format"
		done
	done
	equal "$(tar c place | cksum)" "$before"
}

test_no_command_prints_into_its_input() {
	local command

	workday
	cp day.rtm was.rtm
	for command in dump stats '' 'convert -o -'; do
		refuses 1 'day.rtm is both the input and the output' \
			sh -c "rtview $command day.rtm >> day.rtm"
		refuses 1 'input is both the input and the output' \
			sh -c "rtview $command - < day.rtm 1<> day.rtm"
	done
	cmp day.rtm was.rtm
}

# Prints what is done to the disk, in order and without repeats.
disk_steps() {
	strace -y -o calls -e trace=writev,fsync,linkat,renameat2 "$@"
	sed -En -e 's/^writev.*/write/p' -e 's/^(linkat|renameat2).* = 0$/name/p' \
		-e 's/^fsync.*place>\) *= 0$/sync-parent/p' -e 's/^fsync.* = 0$/sync/p' calls | uniq | xargs
}

test_an_output_is_on_the_disk_before_it_has_its_name() {
	local out file

	workday
	mkdir place
	for out in place/out.{rtm,txt,pftrace,json,csv,ctf}; do
		equal "$(disk_steps rtview convert day.rtm -o "$out")" 'write sync name sync sync-parent'
	done
	for file in place/out.ctf/*; do
		contains calls "^fsync.*/${file##*/}>"
	done
}

test_an_output_that_the_disk_refuses_late_gets_no_name() {
	local out

	workday
	mkdir place
	for out in place/out.{rtm,ctf}; do
		refuses 1 "cannot write $out: Input/output error" \
			strace -o calls -e inject=fsync:error=EIO rtview convert day.rtm -o "$out"
		equal "$(ls -A place)" ''
	done
}

test_a_copy_is_no_member_of_a_series() {
	local out

	mklog first.rtm <<< $'fact series run\nfact host h\nfact boot b\n1ms cpu0 sigrecv sig=2\n2ms end'
	grep -qa 'series=run' first.rtm
	rtview convert first.rtm -o copy.rtm
	rtview convert first.rtm -o early.rtm --to 0.0005
	rtview convert first.rtm -o late.rtm --from 0.0006
	rtview convert first.rtm -o copy.txt
	sed '1a %fact series run' copy.txt > marked.txt
	rtview convert marked.txt -o back.rtm
	sed -i 's/^%fact cpus .*/%fact cpus 1/; s/\[0\]/[1]/' marked.txt
	rtview convert first.rtm marked.txt -o merged.rtm
	for out in {copy,early,late,back,merged}.rtm copy.txt; do
		! grep -qa 'series[= ]run' "$out" || fail "$out is in the series"
	done
}

test_older_logs_open_under_their_names() {
	local name

	workday
	for name in day.rtm.old{,.1,.12}; do
		cp day.rtm "$name"
		flock "$name" rtview check "$name"
		rtview "$name" | grep -q "^ $name . 2 CPUs"
	done
}

test_a_copy_of_a_flawed_import_says_so_in_every_form() {
	local input out

	workday
	rtview convert day.rtm -o day.txt
	sed '$i 0.009 user [0] 10 NO_SUCH_RECORD' day.txt > flawed.txt
	rtview convert day.rtm -o flawed.ctf
	echo junk > flawed.ctf/channel0_1
	for input in flawed.{txt,ctf}; do
		for out in "$input".{rtm,txt,ctf}; do
			exits 0 rtview convert "$input" -o "$out"
			exits 1 rtview check "$out"
			contains out 'not all of it could be imported'
		done
	done
}

# in_any_room COMMAND: with any room in $TMPDIR, it prints all or else names that cause.
in_any_room() {
	local size status

	bash -c "$1" > whole 2> warned
	for ((size = 4; ; size += size / 2)); do
		mount -o remount,size=${size}k small
		status=0
		TMPDIR=$PWD/small bash -c "$1" > out 2> said || status=$?
		equal "$(ls -A small)" ''
		((status)) || break
		equal "$status $(< out)" '1 '
		contains said "in $PWD/small.*No space left on device"
		equal "$(head -n -1 said | grep -vxFf warned || true)" ''
	done
	((size > 4)) || fail "$1 needs no room"
	cmp out whole
	cmp said warned
}

test_a_full_tmpdir_is_named_and_gives_no_result() {
	local command

	long_log long.rtm 3000
	long_trace 3000 > trace
	gzip -k long.rtm
	rtview convert long.rtm -o early.rtm --to 0.001
	rtview convert long.rtm -o late.rtm --from 0.002
	rtview convert long.rtm -o long.txt
	rtview convert long.rtm -o long.ctf
	lttng_story | mkctf lttng
	collection > gc
	mkdir small
	mount -t tmpfs none small
	for command in 'stats '{long.rtm.gz,trace,long.txt,long.ctf,lttng,gc,'early.rtm late.rtm'} \
		{dump,'why --thread 10 --to 0.001',check,,'convert -o - --format csv'}' - < <(cat long.rtm)' \
		'convert long.rtm -o - --redact --format '{text,csv}; do
		in_any_room "rtview $command"
	done
}

test_a_limit_on_file_size_is_named_and_is_no_damage() {
	local input

	long_log long.rtm 3000
	gzip -k long.rtm
	rtview convert long.rtm -o long.ctf
	for input in long.rtm.gz long.ctf; do
		refuses 1 "$input cannot be copied to a temporary file in .*: File too large" \
			bash -c "ulimit -f 8; rtview stats $input"
	done
	refuses 1 'cannot write out.csv: File too large' \
		bash -c 'ulimit -f 8; rtview convert long.rtm -o out.csv'
}
