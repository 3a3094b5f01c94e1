# SPDX-License-Identifier: MIT
# shellcheck disable=SC2154 # run sets top and kernel
# Logs on ext4: a panic, the blocks reserved for root, and a disk that stands still.

programs=mke2fs
modules=ext4

free_blocks() {
	stat -f -c '%f %a' /disk
}

in_guest() {
	local flooder

	mke2fs -q -t ext4 -m 50 /dev/vdb 16M
	mkdir /disk
	mount -t ext4 /dev/vdb /disk
	free_blocks > blocks
	flood 1000000000 &
	flooder=$!
	attempt full rtmond -m signal -o /disk/full.cut.rtm
	kill "$flooder"
	sync
	free_blocks >> blocks
	mv /disk/full.cut.rtm .

	# Each flood is less than the buffer, and all of them are far more.
	start frozen -m signal -b 256K -o /disk/frozen.rtm
	fsfreeze --freeze /disk
	for _ in {1..8}; do
		flood 5000
		sleep 0.3
	done
	kill -TERM "$recorder"
	await no_probes
	fsfreeze --unfreeze /disk
	wait "$recorder"
	mv /disk/frozen.rtm .
	umount /disk
}

check_the_blocks_reserved_for_root_are_left() {
	local before after

	contains full.said 'No space left on device, but for the blocks reserved for root' '^status 1$'
	{ read -ra before && read -ra after; } < blocks
	((after[0] >= before[0] - before[1] && after[1] < before[1] / 10))
	rtview stats --json full.cut.rtm | jq -e '.by_event.TSTAMP_EV_SIGSEND > 1000'
}

check_the_drain_does_not_wait_for_the_disk() {
	expect frozen 'ev("DROPPED")' '[]' 'having({sig: 28}) | length' 40000
}

until_the_panic() {
	cat <<- 'EOF'
		set -e
		mkdir /disk
		mount -t ext4 /dev/vdc /disk
		cd /disk
		mkfifo /tmp/ready
		rtmond -q -o running.rtm --ready-fd 3 3> /tmp/ready &
		read -r < /tmp/ready
		echo "began $(< /proc/uptime)"
		sleep 7
		rtmond -o ring.rtm --ring 1M --after 0 --ready-fd 3 3> /tmp/ready 2> /tmp/said &
		read -r < /tmp/ready
		kill -USR1 $!
		rtmond -q -o whole.rtm -- flood 100
		until grep -q saved /tmp/said; do sleep 0.01; done
		echo "ended $(< /proc/uptime)"
		sleep 0.1
		echo c > /proc/sysrq-trigger
	EOF
}

check_a_panic_leaves_what_was_announced_and_all_but_5_s() {
	local disk ran

	PATH+=:/usr/sbin:/sbin
	rm -rf panic
	mkdir panic
	cd panic
	disk=$(new_disk)
	mke2fs -q -t ext4 "$disk" 32M
	until_the_panic | "$top/scripts/guest" -k "$kernel" -I -o . -m ext4 \
		-q "-drive file=$disk,format=raw,if=virtio,cache=unsafe" - > said 2>&1 || true
	mv "$disk" disk
	contains console.log 'Kernel panic.*sysrq'
	e2fsck -y -E journal_only disk > /dev/null
	debugfs -R 'rdump / .' disk 2> /dev/null

	rtview check whole.rtm
	rtview check ring-0001.rtm
	ran=$(awk '$1 == "began" { began = $2 } $1 == "ended" { print $2 + 0.1 - began }' said)
	expect running "ev(\"FLUSH\")[-1].ns / 1e9 > $ran - 5" true
}
