# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Unpacks Debian's packages, of any release and architecture, into this directory.

# mirror_of SUITE: where this machine's apt finds it.
mirror_of() {
	# shellcheck disable=SC2016 # apt's variable
	apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $1" \
		"Component: main" | sed -n 1p
}

# use_archive ARCHITECTURE SUITE...: has apt_here see these alone, and nothing as installed.
use_archive() {
	local keys=/usr/share/keyrings/debian-archive-keyring.gpg suite own mirror

	for suite in "${@:2}"; do
		own=bookworm
		[[ $suite != *-security ]] || own+=-security
		mirror=$(mirror_of "$own")
		[[ $mirror ]] || die "apt's sources name no mirror of $own"
		# An old release's last index has expired, and its signature still holds.
		echo "deb [signed-by=$keys check-valid-until=no] $mirror $suite main"
	done > lists.list
	# shellcheck disable=SC2034 # apt_here reads it
	apt_options=(-o "Dir::Etc::SourceList=$PWD/lists.list" -o Dir::Etc::SourceParts=-
		-o Dir::State::status=/dev/null -o "APT::Architecture=$1"
		-o "APT::Architectures=$1,amd64")
}

extract() {
	local package

	for package; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink
		rm "$package"
	done
}

# unpack PACKAGE...
unpack() {
	apt_here apt-get -qq download "$@"
	extract ./*.deb
}

# unpack_system PACKAGE...: with all that they depend on, and /usr merged.
unpack_system() {
	local link

	mkdir -p usr/{bin,lib,lib64,sbin} lists.debs/partial
	ln -s usr/{bin,lib,lib64,sbin} .
	apt_here apt-get -qq -o "Dir::Cache::Archives=$PWD/lists.debs" --download-only \
		--no-install-recommends install "$@"
	extract lists.debs/*.deb
	find usr -type l -lname '/*' | while read -r link; do
		ln -sfnr ".$(readlink "$link")" "$link"
	done
}
