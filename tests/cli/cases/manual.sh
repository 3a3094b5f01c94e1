# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# The manual against the programs.

test_the_events_page_is_fresh() {
	"$build/tools/events-page" | diff - "$top/doc/events.md" || fail "run: make docs"
}

test_every_option_is_in_the_manual() {
	local program option

	for program in "$build"/bin/*; do
		for option in $("$program" --help | grep -oE -- ' --[a-z][a-z-]+' | sort -u); do
			grep -qE -- "${option}([^a-z-]|\$)" "$top"/doc/*.md ||
				fail "doc/ lacks ${program##*/} $option"
		done
	done
}

test_every_link_leads_somewhere() {
	local page link

	for page in "$top"/README.md "$top"/doc/*.md; do
		while read -r link; do
			[[ -e ${page%/*}/$link ]] || fail "$page links to $link"
		done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
	done
}

test_what_is_installed_runs() {
	make -s -C "$top" BUILD="${build#"$top"/}" DESTDIR="$PWD" PREFIX=/opt install > /dev/null
	contains opt/lib/systemd/system/rtmond.service '^ExecStart=/opt/bin/rtmond --serve$'
	echo 'int main(void) { rtmon_trigger(); }' |
		cc -xc -include sys/rtmon.h -Iopt/include - -Lopt/lib -lrtmon -o program
	LD_LIBRARY_PATH=opt/lib opt/bin/rtmond --source none -q -- ./program
	opt/bin/rtview dump rtmon.rtm | grep -q TSTAMP_USER_TRIGGER
}
