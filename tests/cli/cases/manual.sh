# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# The manual, and all else that `make install` installs, against the programs.

test_the_events_page_is_fresh() {
	"$build/tools/events-page" | diff - "$top/doc/reference/events.md" || fail "run: make docs"
}

# commands_of PROGRAM: only rtview has any.
commands_of() {
	"$1" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p'
}

# all_help PROGRAM: its help, and that of each of its commands.
all_help() {
	"$1" --help
	commands_of "$1" | xargs -r -I{} "$1" {} --help
}

test_every_option_is_in_the_manual() {
	local program option

	for program in "$build"/bin/*; do
		for option in $(all_help "$program" | grep -oE -- ' --[a-z][a-z-]+' | sort -u); do
			grep -qE -- "${option}([^a-z-]|\$)" "$top"/doc/reference/*.md ||
				fail "doc/reference/ lacks ${program##*/} $option"
		done
	done
}

test_a_commands_help_has_the_options_that_it_takes_and_no_others() {
	local command option

	for command in $(commands_of rtview); do
		rtview "$command" --help > help
		contains help "^usage: rtview $command " '^Exit status:$' '^  2 +wrong usage$'
		equal "$(awk 'length > 80' help)" ''
		for option in $(all_help rtview | grep -oP '^  (-., )?\K--(?!help|version)[a-z-]+' | sort -u); do
			# After a switch, the 1 is one more log that does not exist.
			rtview "$command" "$option" 1 nowhere.rtm 2> said || true
			equal "$command $option $(grep -cE -- "^  (-., )?$option " help)" \
				"$command $option $((1 - $(grep -c 'is only for' said || true)))"
		done
	done
}

test_help_is_the_commands_wherever_it_stands() {
	rtview gate --help > help
	contains help '^  0 +the limits are shown to be met$' '^  --percentile P '
	rtview -h --thread why gate | cmp - help
	rtview gate --help --nonsense | cmp - help
	rtview --help > overview
	contains overview '^  gate ' 'rtview COMMAND --help'
	equal "$(grep -c -e --percentile overview)" 0
}

test_a_misuse_points_at_the_commands_help() {
	refuses 2 "^Try 'rtview why --help'" rtview why --nonsense run.rtm
	refuses 2 "^Try 'rtview gate --help'" rtview --json gate run.rtm
	refuses 2 "^Try 'rtview stats --help'" rtview stats
	refuses 2 "^Try 'rtview --help'" rtview --nonsense
}

# anchors PAGE: what a link calls each of its headings.
anchors() {
	sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; y/ /-/; s/.*/\L&/p; }' "$1"
}

# check_links DIRECTORY: each link in the manual there leads to a file, and to a heading of it.
check_links() {
	local pages page file anchor

	mapfile -t pages < <(find "$1/doc" -name '*.md')
	for page in "$1"/{README,CHANGELOG}.md "${pages[@]}"; do
		while IFS='#' read -r file anchor; do
			file=${page%/*}/${file:-${page##*/}}
			[[ -e $file ]] || fail "$page links to $file"
			[[ ! $anchor ]] || grep -qxF "$anchor" <<< "$(anchors "$file")" ||
				fail "$page links to $file#$anchor"
		done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
	done
}

test_every_link_leads_somewhere() {
	check_links "$top"
}

test_the_index_lists_every_page() {
	local page

	while read -r page; do
		grep -qF "]($page)" "$top/doc/README.md" || fail "doc/README.md lacks $page"
	done < <(find "$top/doc" -name '*.md' ! -name README.md -printf '%P\n')
}

# staged TARGET [VARIABLE=VALUE]...: makes it for ./opt, with a umask that must not show.
staged() {
	(umask 077 && make -s -C "$top" -o all BUILD="$build" DESTDIR="$PWD" PREFIX=/opt "$@")
}

# flags PACKAGE: for compiling against what is staged.
flags() {
	PKG_CONFIG_SYSROOT_DIR=$PWD PKG_CONFIG_LIBDIR=opt/lib64/pkgconfig \
		pkg-config --cflags --libs "$1"
}

# exported LIBRARY: its public symbols, as NAME@@VERSION.
exported() {
	nm -D --defined-only "$build/lib/$1.so.1" | awk '$2 != "A" && !/_PRIVATE$/ { print $3 }'
}

test_what_is_installed_runs() {
	local frames='int main(void) { return frs_yield() != -1; }'

	staged install LIBDIR=/opt/lib64
	contains opt/lib/systemd/system/rtmond.service '^ExecStart=/opt/bin/rtmond --serve$'
	equal "$(grep -rlIE --exclude='*.md' "@[A-Z]+@|$PWD" opt)" ''
	equal "$(find opt ! -type l ! -perm 644 ! -perm 755 -o -xtype l)" ''

	# shellcheck disable=SC2046 # several words
	{
		cc -xc -include sys/rtmon.h - $(flags rtmon) -o program \
			<<< 'int main(void) { rtmon_trigger(); }'
		cc -xc -include sys/frs.h - $(flags frs) -o frames <<< "$frames"
		cc -xc -include sys/frs.h - $(flags frs) -o frames-static -static <<< "$frames"
	}
	./frames-static
	LD_LIBRARY_PATH=opt/lib64 ./frames
	LD_LIBRARY_PATH=opt/lib64 opt/bin/rtmond --source none -q -- ./program
	opt/bin/rtview dump rtmon.rtm | grep -q TSTAMP_USER_TRIGGER
}

test_the_installed_manual_is_whole_and_its_links_work() {
	staged install
	equal "$(cd opt/share/doc/rtmon && find doc -name '*.md' | sort)" \
		"$(cd "$top" && find doc -name '*.md' | sort)"
	check_links opt/share/doc/rtmon
}

test_uninstall_leaves_only_what_was_there() {
	install -D /dev/null opt/lib/libother.so
	staged install
	staged uninstall
	equal "$(find opt ! -type d -o -name 'rtmon*')" opt/lib/libother.so
}

test_libraries_export_their_headers_calls_with_versions() {
	local library header version

	while read -r library header version; do
		readelf -d "$build/lib/$library.so" | grep -qF "soname: [$library.so.1]"
		equal "$(exported "$library" | sed "s/@@${version}_[0-9.]*$//" | sort)" \
			"$(cc -E -P "$top/include/sys/$header.h" | grep -oP "\\b${header}_\\w+(?=\\()" | sort)"
	done <<- EOF
		librtmon rtmon RTMON
		librtmonstubs rtmon RTMON
		libfrs frs FRS
	EOF
}

test_each_command_option_and_call_has_a_man_page() {
	local program call name

	staged install
	for program in "$build"/bin/*; do
		sed 's/\\-/-/g' "opt/share/man/man1/${program##*/}.1" > page
		for name in $(all_help "$program" | grep -oE -- '--[a-z][a-z-]+' | sort -u); do
			contains page "$name([^a-z-]|\$)"
		done
	done
	for call in $(exported librtmon) $(exported libfrs); do
		contains "opt/share/man/man3/${call%@@*}.3" "^[a-z_]+ \*?${call%@@*}\("
	done
	equal "$(groff -man -Tutf8 -ww -z opt/share/man/man*/* 2>&1)" ''
	sed 's/\\-/-/g' opt/share/man/man*/* | grep -oE '\b[A-Za-z/-]+\.md' | while read -r name; do
		[[ -e opt/share/doc/rtmon/doc/${name#doc/} ]] || fail "a man page names $name"
	done
}

# offered LINE: prints the completions of its last word.
offered() {
	# shellcheck disable=SC2016 # for the inner shell
	bash -c '. /usr/share/bash-completion/bash_completion; . "$1"
		COMP_LINE=$2 COMP_POINT=${#2}
		read -ra COMP_WORDS <<< "$2"
		[[ $2 != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_rtmon "${COMP_WORDS[0]}" 2> /dev/null
		printf "%s\n" "${COMPREPLY[@]}"' - "$top/packaging/completion.bash" "$1" | sort -u | xargs
}

test_completion_offers_what_the_programs_take() {
	mkdir place
	touch run.rtm
	equal "$(offered 'rtmond --rot')" '--rotate-size --rotate-time'
	equal "$(offered 'rtmond --ser')" --serve
	equal "$(offered 'rtmond --source ')" 'module none tracefs'
	equal "$(offered 'rtmond -m +vm,s')" '+vm,signal +vm,syscall'
	equal "$(offered 'rtmond --classes al')" 'all alloc'
	equal "$(offered 'rtmond -t ')" ''
	equal "$(offered 'rtmond -q -- rtmon-cl')" rtmon-client
	equal "$(offered 'rtmon-client -f r')" run.rtm
	equal "$(offered 'rtmon-client --rem')" --remote-program
	equal "$(offered 'rtview c')" 'check convert cycles'
	equal "$(offered 'rtview --f')" '--follow --from'
	equal "$(offered 'rtview profile --f')" '--folded --from'
	equal "$(offered 'rtview convert run.rtm --f')" '--format --from'
	equal "$(offered 'rtview why --s')" '--span --sysroot'
	equal "$(offered 'rtview stats --a')" '--all --arch'
	equal "$(offered 'rtview convert run.rtm -o r')" run.rtm
	equal "$(offered 'rtview why ')" 'place run.rtm'
	equal "$(offered 'rtview why --sysroot ')" place
	equal "$(offered 'rtview convert run.rtm --format c')" 'chrome csv ctf'
	equal "$(offered 'rtview dump --arch a')" 'aarch64 arm'
}

test_the_packages_have_the_programs_version() {
	equal "$(sed -n '1s/^rtmon (\(.*\)).*/rtview \1/p' "$top/debian/changelog")" "$(rtview --version)"
}
