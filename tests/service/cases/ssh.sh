# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh and common.sh set these
# A real sshd, on the sandbox's own loopback.

# Makes "board" a host in ssh's configuration.
start_sshd() {
	needs_root
	ip link set lo up
	mkdir /run/sshd /run/home /run/home/.ssh
	printf '%s\n' 'root:*:0:0::/run/home:/bin/sh' sshd:x:990:990::/run/sshd:/bin/false > passwd
	mount --bind passwd /etc/passwd
	ssh-keygen -qt ed25519 -N '' -f host_key
	ssh-keygen -qt ed25519 -N '' -f /run/home/.ssh/id_ed25519
	cp /run/home/.ssh/{id_ed25519.pub,authorized_keys}
	echo "[127.0.0.1]:2222 $(< host_key.pub)" > /run/home/.ssh/known_hosts
	printf '%s\n' 'Host board' 'HostName 127.0.0.1' 'Port 2222' 'BatchMode yes' > /run/home/.ssh/config
	"$SSHD" -D -e -f /dev/null -h "$PWD/host_key" -p 2222 -o ListenAddress=127.0.0.1 \
		-o "SetEnv PATH=$PATH" 2> sshd.txt &
	server=$!
	await grep -qs listening sshd.txt
}

test_a_remote_recording_is_whole_after_ctrl_c() {
	start_sshd
	serve --socket "/run/it's here"
	set -m
	attach a -h board --socket "/run/it's here"
	steps log=1000
	kill -INT -- "-${recorder[a]}"
	wait "${recorder[a]}"
	rtview check a.rtm
	expect_counts a 1000 0
}

test_a_remote_log_goes_down_a_pipe_to_rtview() {
	start_sshd
	serve
	rtmon-client -h board -t 0.5 -f - | rtview stats --json - | jq -e '.by_event.TSTAMP_EV_FLUSH > 0'
}

test_a_dropped_connection_leaves_a_log_and_no_session() {
	local status=0

	start_sshd
	serve
	attach a -h board
	attach quiet -h board --ring 1M
	steps log=10
	await expect_counts a 10 0 > /dev/null 2>&1
	pkill -KILL -P "$server"
	wait "${recorder[a]}" || status=$?
	equal "$status" 1
	contains a.txt 'connection to board was lost; what had come is saved'
	expect_counts a 10 0
	await has_sessions 0
}

test_what_is_missing_on_the_remote_side_is_named() {
	start_sshd
	exits 1 rtmon-client -h board -t 1
	contains said 'no service is listening' 'cannot reach the service on board'
	exits 1 rtmon-client -h board --remote-program /no/such -t 1
	contains said '/no/such.*not found'
	exits 1 rtmon-client -h '-oProxyCommand=touch ran' -t 1
	[[ ! -e ran && ! -e rtmon.rtm ]]
}
