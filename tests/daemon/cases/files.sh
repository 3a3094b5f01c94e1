# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2016 # checks.sh sets these; inner shells have their own
# rtmond never removes or replaces a file that its user has not given up.

files_are() {
	equal "$(find . -maxdepth 1 \( -name '*.rtm*' -o -name '.rtmon*' \) -printf '%P\n' | sort -V | xargs)" "$*"
}

# holds FILE COUNT: it is a whole log of so many user events.
holds() {
	rtview check "$1" > /dev/null
	equal "$(rtview stats --json "$1" | jq '.by_event.TSTAMP_USER_EVENT // 0')" "$2"
}

# snapshot NAME NUMBER
snapshot() {
	kill -USR1 "${recorder[$1]}"
	await grep -q "saved $1-$2.rtm" "$1.txt"
}

test_a_command_that_cannot_run_changes_no_file() {
	local how

	exits 0 logging 3
	for how in '' --overwrite --ring=1M --rotate-time=1 --hold=1M; do
		refuses 127 'cannot run ./typo' rtmond --source none $how -- ./typo
		refuses 126 'cannot run /dev/null' rtmond --source none $how -- /dev/null
	done
	files_are rtmon.rtm
	holds rtmon.rtm 3
}

test_every_older_log_is_kept() {
	local count

	for count in 1 2 3 4; do exits 0 logging $count; done
	contains said 'rtmon.rtm.old is now rtmon.rtm.old.2$' 'rtmon.rtm is now rtmon.rtm.old$'
	files_are rtmon.rtm rtmon.rtm.old rtmon.rtm.old.1 rtmon.rtm.old.2
	holds rtmon.rtm.old.1 1
	holds rtmon.rtm.old.2 2
	holds rtmon.rtm.old 3
	holds rtmon.rtm 4
}

test_a_file_called_old_that_is_no_log_stays() {
	echo mine | tee rtmon.rtm.old > rtmon.rtm.old.7
	exits 0 logging 1
	exits 0 logging 2
	equal "$(cat rtmon.rtm.old rtmon.rtm.old.7)" $'mine\nmine'
	holds rtmon.rtm.old.8 1
}

test_overwrite_keeps_no_older_log() {
	exits 0 logging 1
	exits 0 logging 2 --overwrite
	files_are rtmon.rtm
	holds rtmon.rtm 2
}

test_a_file_that_is_no_log_is_refused() {
	local how

	echo 'int main(void) {}' > loop.c
	for how in '' --overwrite --ring=1M --hold=1M; do
		refuses 125 'loop.c exists, and is not a log' rtmond --source none $how -o loop.c -- touch ran
	done
	equal "$(cat loop.c*)" 'int main(void) {}'
	[[ ! -e ran ]]
}

test_an_empty_file_is_taken() {
	touch rtmon.rtm
	exits 0 logging 1
	files_are rtmon.rtm
}

test_a_log_that_is_being_recorded_is_refused() {
	local first second

	for first in -q --ring=1M --hold=1M; do
		start a $first
		for second in '' --overwrite --ring=1M; do
			refuses 1 'a.rtm is still being recorded' \
				rtmond --source none -o "$PWD/a.rtm" -t 0.01 $second
		done
		steps log=5
		stop a
		files_are a.rtm
		holds a.rtm 5
		rm a.rtm a.ready
	done
}

test_a_series_that_is_being_recorded_is_refused() {
	start a --rotate-time 1h
	refuses 1 'a-.*still being recorded' rtmond --source none -o a.rtm --rotate-size 1M -t 0.01
	refuses 1 'a-0001.rtm is still being recorded' rtmond --source none -o a-0001.rtm -t 0.01
}

test_a_log_that_is_moved_is_reported_by_its_new_name() {
	start a
	mv a.rtm b.rtm
	echo another > a.rtm
	kill -TERM "${recorder[a]}"
	wait "${recorder[a]}"
	contains a.txt 'view it with: rtview .*/b.rtm$'
}

test_a_log_that_is_removed_is_not_announced() {
	refuses 125 'rtmon.rtm was removed while' rtmond --source none -- \
		sh -c 'until rm rtmon.rtm 2> /dev/null; do sleep 0.01; done'
}

test_a_directory_is_refused_at_the_start() {
	local how

	mkdir place
	for how in '' --ring=1M --rotate-time=1 --hold=1M; do
		refuses 125 'place/? is a directory' rtmond --source none $how -o place -- touch ran
		refuses 125 'place/? is a directory' rtmond --source none $how -o place/ -- touch ran
	done
	refuses 125 'cannot make logs in /proc' rtmond --source none --ring 1M -o /proc/a.rtm -- touch ran
	ln -s elsewhere link.rtm
	refuses 125 'symbolic link' rtmond --source none --ring 1M -o link.rtm -- touch ran
	[[ ! -e ran ]]
}

test_a_ring_whose_name_has_been_taken_is_saved_beside_it() {
	rtmond --source none --ring 1M -o a.rtm -- \
		sh -c 'echo mine | tee a.rtm > a-0001.rtm; steps log=5 trigger' 2> said
	equal "$(cat a.rtm a-0001.rtm)" $'mine\nmine'
	holds a.1.rtm 5
	holds a-0001.1.rtm 5
	contains said 'view it with: rtview a.1.rtm$'
}

test_keep_removes_only_members_of_the_series() {
	local kept=(run-0002.rtm run-0003.rtm run-0004.rtm run-0005.rtm run-20260301.rtm) sums

	rtmond --source none -q -o run.rtm --rotate-time 1h -t 0.01
	rtmond --source none -q -o run.rtm --ring 1M -- steps trigger
	rtmond --source none -q -o run-0003.rtm -t 0.01
	cp run-0001.rtm run-0004.rtm
	cp run-0001.rtm run-20260301.rtm
	echo mine > run-0005.rtm
	sums=$(cksum "${kept[@]}")
	rtmond --source none -o run.rtm --rotate-time 1h --keep 1 -t 0.01 2> said
	files_are run.rtm "${kept[@]::4}" run-0006.rtm run-20260301.rtm
	equal "$(cksum "${kept[@]}")" "$sums"
}

test_a_member_stays_until_its_successor_is_whole() {
	rtmond --source none -q -o a.rtm --rotate-time 1h -t 0.01
	start a --rotate-time 1h --keep 1
	await test -s a-0002.rtm
	kill -KILL "${recorder[a]}"
	wait "${recorder[a]}" || true
	rtview check a-0001.rtm
}

# comes_before REGEX REGEX: in the file "calls".
comes_before() {
	contains calls "$@"
	(($(grep -m1 -nE "$1" calls | cut -d: -f1) < $(grep -m1 -nE "$2" calls | cut -d: -f1))) ||
		fail "/$2/ came first"
}

# The order of the calls is all that a test on this machine can see.
test_a_log_is_synced_before_it_is_announced() {
	strace -f -y -s 999 -o calls -e trace=fdatasync,fsync,unlink,unlinkat,writev \
		rtmond --source none -o a.rtm --ring 1M --after 0 --holdoff 0 --keep 1 -- \
		sh -c 'steps trigger; until grep -q saved said; do sleep 0.01; done; steps trigger' 2> said
	comes_before 'fdatasync.*a-0001.rtm' 'saved a-0001'
	comes_before " fsync\([0-9]+<$PWD>" 'saved a-0001'
	comes_before 'fdatasync.*a-0002.rtm' 'unlink.*a-0001.rtm'
	comes_before 'fdatasync.*/a.rtm' 'view it'
}

test_a_recording_in_memory_outlives_its_directory() {
	local how

	for how in ring hold; do
		mkdir out
		rtmond --source none -q --$how 1M -o out/a.rtm -- sh -c "steps log=5; mv out $how"
		holds $how/a.rtm 5
		mkdir out
		rtmond --source none -q --$how 1M -o out/$how.rtm -- sh -c 'steps log=6; rmdir out'
		holds $how.rtm 6
	done
}
