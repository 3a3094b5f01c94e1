# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# The indexes that the viewer keeps, and logs that change while they are read.

# The log is large enough for its index to be kept, in cache/rtview.
large_log() {
	export XDG_CACHE_HOME=$PWD/cache
	bench-log "$1" 500000 4 40 > /dev/null
}

kept_indexes() {
	find cache/rtview -name '*.index' | wc -l
}

two_frames() {
	rtview "$1"
	rtview "$1" --from 0.05 --to 0.0502
}

test_damage_anywhere_in_a_kept_index_changes_no_frame() {
	local index size round

	large_log large.rtm
	two_frames large.rtm > right
	index=$(echo cache/rtview/*.index)
	size=$(stat -c %s "$index")
	cp "$index" sound
	RANDOM=${SEED:-1}
	for round in {1..24}; do
		cp sound "$index"
		dd if=large.rtm of="$index" conv=notrunc status=none iflag=count_bytes oflag=seek_bytes \
			count=$((1 << round % 18)) seek=$((size - 1 - (RANDOM << 15 | RANDOM) % (size >> round % 3 * 6)))
		two_frames large.rtm | cmp - right
	done
}

test_a_kept_index_is_read_only_where_it_is_needed() {
	local size

	large_log large.rtm
	rtview large.rtm --to 0.0002 > first
	size=$(stat -c %s cache/rtview/*.index)
	strace -y -o calls -e trace=read,pread64,writev rtview large.rtm --to 0.0002 | cmp - first
	equal "$(grep -c '^writev' calls || true)" 0
	(($(awk '/\.index>/ { sum += $NF } END { print sum + 0 }' calls) < size))
}

test_a_full_cache_changes_no_frame() {
	local size

	large_log large.rtm
	two_frames large.rtm > right
	size=$(($(stat -c %s cache/rtview/*.index) / 1024))
	for size in 4 $((size / 4)) $((size * 3 / 4)) $((size + 8)); do
		mount -t tmpfs -o size=${size}k none cache
		two_frames large.rtm | cmp - right
		equal "$(kept_indexes)" 0
		umount cache
	done
	(ulimit -f 100 && XDG_CACHE_HOME=$PWD/other two_frames large.rtm) | cmp - right
}

test_an_index_that_fits_nowhere_gives_no_frame() {
	large_log large.rtm
	mkdir cache
	mount -t tmpfs -o size=64k none cache
	echo 'MemAvailable: 200 kB' > meminfo
	mount --bind meminfo /proc/meminfo
	refuses 1 'too large for memory; set XDG_CACHE_HOME .*cache/rtview: No space' rtview large.rtm
	[[ ! -s out ]]
}

test_an_index_goes_when_its_log_has_gone() {
	local fate

	large_log original.rtm
	workday
	for fate in 'rm large.rtm' 'mv large.rtm large.rtm.old' ': > large.rtm' 'cp day.rtm large.rtm' \
		'rtview convert large.rtm -o safe.rtm --redact && mv safe.rtm large.rtm'; do
		cp original.rtm large.rtm
		rtview large.rtm > /dev/null
		rtview check day.rtm
		equal "$(kept_indexes)" 1
		bash -c "$fate"
		rtview check day.rtm
		equal "$fate: $(kept_indexes)" "$fate: 0"
	done
}

test_no_index_is_kept_of_a_temporary_copy() {
	large_log large.rtm
	gzip -1k large.rtm
	rtview large.rtm.gz > /dev/null
	rtview <(cat large.rtm) > /dev/null
	equal "$(kept_indexes)" 0
	rtview - < large.rtm > /dev/null
	equal "$(kept_indexes)" 1
}

test_the_cache_is_private_and_loses_only_indexes() {
	large_log large.rtm
	mkdir -p cache/rtview
	chmod 777 cache/rtview
	echo mine > cache/rtview/notes.index
	echo 'names, and no word of whose' > cache/rtview/0123456789abcdef.index
	(umask 0 && rtview large.rtm > /dev/null)
	[[ ! -e cache/rtview/0123456789abcdef.index && -s cache/rtview/notes.index ]]
	equal "$(stat -c %a cache/rtview cache/rtview/????????????????.index | xargs)" '700 600'
}

test_root_leaves_nothing_in_another_users_home() {
	large_log large.rtm
	mkdir home
	chown nobody home 2> /dev/null || skip 'another user needs real root'
	HOME=$PWD/home XDG_CACHE_HOME='' rtview large.rtm > frame
	equal "$(ls -A home)" ''
	mkdir -p cache/rtview
	chown nobody cache/rtview
	rtview large.rtm | cmp - frame
	equal "$(kept_indexes)" 0
}

test_old_indexes_make_room() {
	local old=cache/rtview/000000000000000 i

	large_log large.rtm
	rtview large.rtm > /dev/null
	mv cache/rtview/*.index index
	for i in {1..9}; do
		cp index "$old$i.index"
		touch -d "$i days ago" "$old$i.index"
	done
	rtview large.rtm > /dev/null
	equal "$(kept_indexes) $(echo "$old"[7-9].index)" "8 ${old}7.index"
	rm cache/rtview/*
	for i in 1 2; do
		cp index "$old$i.index"
		truncate -s 3G "$old$i.index"
		touch -d "$i days ago" "$old$i.index"
	done
	rtview large.rtm > /dev/null
	equal "$(kept_indexes) $(echo "$old"?.index)" "2 ${old}1.index"
}

# midway SHELL-COMMAND ARGUMENT...: runs it once rtview has read a part of its input.
midway() {
	[[ -e midway.so ]] || cc -shared -fPIC -xc - -o midway.so <<- 'END'
		#include <stdlib.h>
		#include <sys/syscall.h>
		#include <unistd.h>
		static long count(long size, long enough)
		{
			static long sum;
			if (sum >= 0 && (sum += size) > enough) {
				sum = -1;
				unsetenv("LD_PRELOAD");
				system(getenv("MIDWAY"));
			}
			return size;
		}
		long preadv(int fd, void *parts, int n, long at)
		{
			return count(syscall(SYS_preadv, fd, parts, n, at, 0), 100000);
		}
		long read(int fd, void *to, size_t size)
		{
			return count(syscall(SYS_read, fd, to, size), 1100000);
		}
	END
	MIDWAY=$1 LD_PRELOAD=$PWD/midway.so rtview "${@:2}"
}

readers=(dump stats check 'why --thread 10 --to 0.04' '' 'convert -o new.'{rtm,txt,ctf,csv}
	'convert -o new.rtm --from 0.001' 'convert -o new.json --redact' 'stats later.rtm')

two_long_logs() {
	long_log whole.rtm 50000
	long_log other.rtm 60000
	rtview convert whole.rtm -o first.rtm --to 0.045
	rtview convert whole.rtm -o later.rtm --from 0.046
	rtview convert other.rtm -o second.rtm
	touch -d yesterday first.rtm
}

test_a_report_stops_when_its_log_is_written_over() {
	local command change

	two_long_logs
	rtview dump first.rtm > right
	for change in ': > live.rtm' 'truncate -s 250000 live.rtm' 'cp second.rtm live.rtm' \
		'dd if=/dev/zero of=live.rtm bs=1 seek=250000 count=9 conv=notrunc status=none'; do
		for command in "${readers[@]}"; do
			cp -p first.rtm live.rtm
			# shellcheck disable=SC2086 # it has several words
			refuses 1 'was truncated or overwritten while it was being read' \
				midway "$change" $command live.rtm
			cmp -n "$(stat -c %s out)" out right
			equal "$(find . -name 'new.*' -o -name 'rtview-*')" ''
		done
	done
}

test_an_import_stops_when_its_file_is_written_over() {
	local change

	long_trace 20000 > whole
	touch -d yesterday whole
	for change in 'sed 18000q whole > trace' 'sed s/=120/=100/ whole > trace'; do
		cp -p whole trace
		refuses 1 'trace was truncated or overwritten' midway "$change" stats trace
	done
	cp -p whole trace
	midway 'tail -n 1 whole >> trace' stats trace > /dev/null
}

test_a_report_is_whole_when_its_log_is_removed_or_replaced() {
	local change

	two_long_logs
	rtview stats --json first.rtm > right
	for change in 'rm live.rtm' 'mv live.rtm live.rtm.old && cp second.rtm live.rtm' \
		'touch live.rtm' 'chmod 400 live.rtm'; do
		cp -fp first.rtm live.rtm
		midway "$change && touch changed" stats --json live.rtm | cmp - right
		rm changed
	done
}
