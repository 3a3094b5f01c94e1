# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq has variables, and run has the other ends
# What the cases on whole runs share: the workload pipeline, and the guide's recipes.

machine='-i -c 1'
guide=${BASH_SOURCE[0]%/tests/guest/*}/doc/guide
# A tick may come between the pipeline's reading of its clock and its next wait.
error_ns=40000

# In the guest

# record_pipeline NAME 'WORD...' [OPTION...]: makes NAME.rtm, and its own times in NAME.times.
record_pipeline() {
	# shellcheck disable=SC2086 # several words
	TIMES=$1.times rtmond -q -o "$1.rtm" "${@:3}" -- pipeline $2
}

# follow PAGE: runs each command that the guide's page shows root typing, in one shell.
# What the third says is in PAGE-3.said, after the command and before its status.
follow() {
	local commands command status=0 count=0 said

	mapfile -t commands < <(sed -n 's/^    # //p' "$guide/$1.md")
	for command in "${commands[@]}"; do
		said=$1-$((++count)).said
		echo "# $command" > "$said"
		eval "(exit $status); $command" >> "$said" 2>&1 && status=0 || status=$?
		echo "status $status" >> "$said"
	done
}

# On the host

# said PAGE TEXT: prints the name of the file of the page's first command that has TEXT.
said() {
	local file

	for file in $(printf '%s\n' "$1"-*.said | sort -V); do
		if [[ $(head -1 "$file") == *"$2"* ]]; then
			echo "$file"
			return
		fi
	done
	fail "$1.md has no command with '$2'" >&2
}

# ran_as_printed PAGE: each command succeeded, unless the page shows its status with `echo $?`.
ran_as_printed() {
	local printed got

	printed=$(awk '/^    # echo \$\?$/ { getline; status[count] = $1; status[++count] = 0; next }
		/^    # / { status[++count] = 0 }
		END { for (i = 1; i <= count; i++) print "status " status[i] }' "$guide/$1.md")
	got=$(printf '%s\n' "$1"-*.said | sort -V | xargs tail -qn1)
	[[ $printed && $got == "$printed" ]] || fail "$1.md:" "$(tail -n 8 "$1"-*.said)"
}

# agree FILE PAIRS [JQ-OPTION...]: PAIRS is jq that calls is(NAME; GOT; WANTED) on the JSON in FILE.
agree() {
	local differences

	differences=$(jq -rn "${@:3}" '
		def is($name; $got; $wanted): select($got != $wanted) | "\($name) is \($got), not \($wanted)";
		def near($name; $got; $wanted; $error):
			select($got == null or ($got - $wanted | fabs) > $error)
			| "\($name) is \($got), not \($wanted) within \($error)";
		input | '"$2" "$1")
	[[ ! $differences ]] || fail "$1:" "$(head <<< "$differences")"
}

# csv_rows ARGUMENT...: prints the rows of cycles --csv as a list of objects.
csv_rows() {
	rtview cycles --csv "$@" | jq -Rnc '(input | split(",")) as $keys
		| [inputs | [$keys, split(",")] | transpose | map({(.[0]): (.[1] | tonumber? // .)}) | add]'
}

# own NAME FILTER: runs jq on the list of the pipeline's own times.
own() {
	jq -s "$2" "$1.times"
}

# diff_says CHANGE THREAD OLD NEW: "cannot tell" is not "the same".
diff_says() {
	local answer

	answer=$(rtview diff --json --thread "$2" "$3" "$4")
	[[ $(jq -r '.threads[] | select(.cannot_tell | not).change' <<< "$answer") == "$1" ]] ||
		fail "rtview diff --thread $2 $3 $4 should say $1:" "$(rtview diff --thread "$2" "$3" "$4")"
}

# improves THREAD OLD NEW
improves() {
	diff_says better "$1" "$2" "$3"
	diff_says worse "$1" "$3" "$2"
}
