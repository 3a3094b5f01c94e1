# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# A Debian system in ./root: as a chroot, and as a guest.  Each STEP is a function of steps.

unpack_root() {
	mkdir -p root/job
	tar -xf "$("$top/tests/install/fetch-root")" -C root
	cp "$top"/tests/install/{steps,frames.c} root/job
	cp "$top/tests/install/step.service" root/etc/systemd/system
	systemctl -q --root root enable step.service
	# These would only slow the boot.
	systemctl -q --root root mask systemd-udev-trigger.service ldconfig.service getty.target \
		timers.target e2scrub_reap.service systemd-logind.service
	echo guest > root/etc/hostname
	echo 127.0.0.1 localhost guest > root/etc/hosts
	cp /etc/resolv.conf root/etc
}

# in_root STEP
in_root() {
	unshare --mount --pid --fork --root root --mount-proc env -i HOME=/root LANG=C.UTF-8 \
		PATH=/usr/local/bin:/usr/sbin:/usr/bin /job/steps "$1" &> "$1.log" ||
		die "$1 failed:"$'\n'"$(tail -30 "$1.log")"
}

make_disk() {
	mkfs.ext4 -q -d root disk 4G > /dev/null
}

# kernel_words STEP
kernel_words() {
	echo "root=/dev/vda rw console=ttyS0 loglevel=5 panic=-1 tsc=reliable no_timer_check" \
		"cryptomgr.notests systemd.show_status=error systemd.setenv=STEP=$1"
}

# emulate STEP OPTION...: the console is standard input, and STEP.console.  The guest's
# time counts its instructions, so that a busy host trips none of systemd's timeouts.
emulate() {
	timeout --foreground 1800 qemu-system-x86_64 -nodefaults -display none -no-reboot \
		-accel tcg -icount shift=3 -cpu max,-erms,-la57 -m 1G \
		-serial stdio -serial "file:$1.log" \
		-drive file=disk,format=raw,if=virtio,cache=unsafe "${@:2}" > "$1.console"
	! grep -aE '\] (WARNING: |BUG: |Oops)' "$1.console" || die "the kernel warned in $1"
	grep -q "^$1 passed" "$1.log" || die "$1 failed:"$'\n'"$(tail -30 "$1.log")"
}

# boot STEP
boot() {
	emulate "$1" -kernel root/boot/vmlinuz-* -initrd root/boot/initrd.img-* \
		-append "$(kernel_words "$1")" < /dev/null
}

# boot_securely STEP [TYPIST]: through shim and GRUB, on firmware with Microsoft's keys.
boot_securely() {
	local firmware=/usr/share/OVMF

	[[ -e variables ]] || cp "$firmware/OVMF_VARS_4M.ms.fd" variables
	install -D root/usr/lib/shim/shimx64.efi.signed esp/EFI/BOOT/BOOTX64.EFI
	install root/usr/lib/shim/mmx64.efi.signed esp/EFI/BOOT/mmx64.efi
	install root/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed esp/EFI/BOOT/grubx64.efi
	cp root/{vmlinuz,initrd.img} esp
	install -D /dev/stdin esp/EFI/debian/grub.cfg <<- EOF
		linux /vmlinuz $(kernel_words "$1")
		initrd /initrd.img
		boot
		halt
	EOF
	: > "$1.console"
	# The key manager ends with a reset, which must not end the machine.
	emulate "$1" -action reboot=reset -machine q35,smm=on \
		-global driver=cfi.pflash01,property=secure,value=on \
		-drive "if=pflash,format=raw,readonly=on,file=$firmware/OVMF_CODE_4M.ms.fd" \
		-drive if=pflash,format=raw,file=variables \
		-drive if=none,id=esp,format=raw,readonly=on,file=fat:esp \
		-device virtio-blk-pci,drive=esp,addr=9,bootindex=0 < <("${2:-true}" "$1.console")
}

# enrol_key CONSOLE: answers shim's key manager, as doc/guide/install.md says to.
enrol_key() {
	local prompt keys seen=0

	while IFS='|' read -r prompt keys; do
		until grep -qaF "$prompt" < <(tail -c "+$seen" "$1"); do
			kill -0 $$ && sleep 0.2 || return
		done
		seen=$(stat -c %s "$1")
		printf %b "$keys"
	done <<- 'EOF'
		Enroll MOK|\e[B\r
		View key 0|\e[B\r
		Enroll the key(s)?|\e[B\r
		Password:|once\r
		Reboot|\r
	EOF
}
