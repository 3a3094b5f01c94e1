# SPDX-License-Identifier: MIT
# Each reason for not recording gets one message, with the cause and the cure.
# Lockdown cannot be undone, so this case has a guest to itself.

machine=-n
programs='strace setpriv'

lock_down() {
	echo "$1" > /sys/kernel/security/lockdown
}

in_guest() {
	mount -t securityfs none /sys/kernel/security
	attempt no_module rtmond -o refused.rtm -t 1

	insmod /rtmon.ko
	probes > idle_probes
	attempt no_privilege setpriv --reuid=65534 --regid=65534 --clear-groups rtmond -o /tmp/x.rtm -t 1
	attempt other_abi strace -o /dev/null -P /dev/rtmon -e inject=ioctl:retval=99:when=1 \
		rtmond -o refused.rtm -t 1
	attempt namespace unshare --pid --fork rtmond -o refused.rtm -t 1
	attempt no_such_cpu rtmond -o refused.rtm -t 1 -p 7
	attempt bad_class rtmond -o refused.rtm -t 1 -m intr,bogus
	attempt no_such_command rtmond -o /tmp/x.rtm -- /no/such/command
	attempt failing_command rtmond -o /tmp/x.rtm -- sh -c 'exit 42'

	# Secure Boot sets this level, which stops unsigned modules, not loaded ones.
	lock_down integrity
	record loaded_before -- flood 10
	lock_down confidentiality
	attempt confidential rtmond -o refused.rtm -t 1
	rmmod rtmon
	attempt insmod insmod /rtmon.ko
	attempt secure_boot rtmond -o refused.rtm -t 1
}

# refused NAME STATUS REGEX...
refused() {
	contains "$1.said" "^status $2\$" "${@:3}"
	(($(grep -c '^rtmond:' "$1.said") == 1))
}

check_no_module() {
	refused no_module 1 'not loaded' 'insmod|modprobe'
}

check_no_privilege() {
	refused no_privilege 1 'sudo'
}

check_another_abi_version() {
	refused other_abi 1 'version 99' 'rmmod|reload|rebuild'
}

check_a_pid_namespace() {
	refused namespace 1 'namespace'
}

check_secure_boot() {
	contains insmod.said '^status [1-9]'
	refused secure_boot 1 'Secure Boot' '[Ss]ign'
	refused confidential 1 'lock(ed )?down'
	expect loaded_before 'having({sig: 28}) | length' 10
}

check_bad_options() {
	refused no_such_cpu '[12]' 'CPU'
	refused bad_class 2 'bogus'
}

check_the_status_of_a_command() {
	contains no_such_command.said '/no/such/command' '^status 127$'
	contains failing_command.said '^status 42$'
}

check_nothing_is_left_behind() {
	contains idle_probes '^0$'
	[[ ! -e refused.rtm ]]
}
