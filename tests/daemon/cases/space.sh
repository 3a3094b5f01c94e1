# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh sets these
# Too little disk, and too little memory.

# small_disk SIZE: mounts one at "disk".
small_disk() {
	mkdir disk
	mount -t tmpfs -o "size=$1" none disk
}

fill_disk() {
	cat /dev/zero > disk/filler 2> /dev/null || true
}

resident_kib() {
	awk '/^Rss(Anon|Shmem)/ { sum += $2 } END { print sum }' "/proc/$1/status"
}

test_a_snapshot_that_does_not_fit_does_not_end_the_flight() {
	local status=0

	small_disk 4M
	start a -o disk/a.rtm --ring 1M --after 0 --keep 1
	kill -USR1 "${recorder[a]}"
	await grep -q 'saved disk/a-0001.rtm' a.txt
	fill_disk
	kill -USR1 "${recorder[a]}"
	await grep -q 'a-0002.rtm: No space left.*not saved' a.txt
	rtview check disk/a-0001.rtm
	rm disk/filler
	kill -USR1 "${recorder[a]}"
	await grep -q 'saved disk/a-0003.rtm' a.txt
	kill -TERM "${recorder[a]}"
	wait "${recorder[a]}" || status=$?
	equal "$status" 1
	contains a.txt '1 of 3 snapshots could not be saved'
	equal "$(echo disk/*)" 'disk/a-0003.rtm disk/a.rtm'
	rtview check disk/a.rtm
}

test_a_ring_larger_than_the_disk_gives_up_its_oldest_part() {
	small_disk 8M
	RTMON_POOL_SIZE=64M rtmond --source none -o disk/a.rtm --ring 64M --after 0 -- \
		steps paced=100 sleep=450 paced=100 sleep=450 paced=100 sleep=450 log=10 trigger 2> said
	contains said 'oldest .* left out' 'saved disk/a-0001.rtm'
	rtview check disk/a-0001.rtm
	rtview check disk/a.rtm
	[[ $(numbers disk/a-0001.rtm) == [1-9]*-300009 ]]
}

test_a_snapshot_larger_than_the_backlog_is_whole() {
	RTMON_POOL_SIZE=64M rtmond --source none -o a.rtm --ring 64M --after 1h -- \
		steps paced=600 trigger paced=200 2> said
	rtview check a-0001.rtm
	expect_counts a-0001 800001 0
	expect_counts a 800001 0
}

test_a_full_disk_is_refused_before_the_older_log_moves() {
	small_disk 1M
	exits 0 logging 3 -o disk/a.rtm
	fill_disk
	refuses 125 'No space left' logging 5 -o disk/a.rtm
	holds disk/a.rtm 3
}

test_hold_stops_at_what_the_disk_can_take() {
	small_disk 16M
	start a -o disk/a.rtm --hold 100M
	feed "${recorder[a]}" 30
	wait "${recorder[a]}"
	rtview check disk/a.rtm
}

test_memory_is_taken_at_the_start() {
	local how

	for how in ring hold; do
		start $how --$how 64M
		(($(resident_kib "${recorder[$how]}") >= 65536))
	done
}

test_memory_that_is_not_there_is_refused() {
	exits 0 logging 3
	refuses 1 'needs 100.0 TiB of memory.*smaller --ring' rtmond --source none --ring 100T -t 0.01
	refuses 1 'needs 100.0 TiB of memory.*smaller --hold' rtmond --source none --hold 100T -t 0.01
	files_are rtmon.rtm
}

test_rtmond_and_not_its_command_is_the_oom_killers_choice() {
	# shellcheck disable=SC2016 # for the command
	exits 0 rtmond --source none -- sh -c 'cat /proc/$PPID/oom_score_adj /proc/$$/oom_score_adj'
	equal "$(xargs < out)" "1000 $(< /proc/self/oom_score_adj)"
}

test_rtmond_and_not_its_command_is_denied_huge_pages() {
	# shellcheck disable=SC2016 # for the command
	exits 0 rtmond --source none -- sh -c 'grep -h ^THP_enabled /proc/$PPID/status /proc/$$/status'
	equal "$(xargs < out)" "THP_enabled: 0 $(grep ^THP_enabled /proc/self/status | xargs)"
}

test_a_ring_that_fits_once_compressed_is_not_shortened() {
	small_disk 4M
	rtmond --source none -o disk/a.rtm -z --ring 16M -- \
		steps paced=50 sleep=450 paced=50 sleep=450 paced=50 2> said
	holds disk/a.rtm 150000
}

test_the_space_that_overwrite_frees_is_counted() {
	local how

	small_disk 8M
	for how in --ring --ring --hold; do
		rtmond --source none -o disk/a.rtm --overwrite $how 16M -- \
			steps paced=50 sleep=450 paced=50 2> said
		holds disk/a.rtm 100000
	done
	contains said 'space for only'
}
