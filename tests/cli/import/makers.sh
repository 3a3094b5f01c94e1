# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Write other tracers' binary files, in the byte order that $order names: le or be.

order=le

# put_number SIZE VALUE: these append to $bytes, as escapes of four characters.
put_number() {
	local place byte

	for ((place = 0; place < $1; place++)); do
		byte=$place
		[[ $order == le ]] || byte=$(($1 - 1 - place))
		printf -v byte '\\x%02x' $(($2 >> 8 * byte & 255))
		bytes+=$byte
	done
}

# put_text TEXT [SIZE]: a ~ stands for a space.
put_text() {
	local text=${1//\~/ } place code

	for ((place = 0; place < ${2:-${#text} + 1}; place++)); do
		printf -v code %d "'${text:place:1}"
		put_number 1 "$code"
	done
}

# put_value TYPE VALUE: for a type that the script declares, VALUE is TYPE/VALUE,...
put_value() {
	local part

	case $1 in
	[sux][0-9]*) put_number $((${1:1} / 8)) "$2" ;;
	str) put_text "$2" ;;
	comm) put_text "$2" 16 ;;
	*) for part in ${2//,/ }; do put_value "${part%%/*}" "${part#*/}"; done ;;
	esac
}

# tsdl_members TYPE:NAME[=VALUE]...
tsdl_members() {
	local field

	for field; do
		field=${field%%=*}
		printf '%s _%s; ' "${field%%:*}" "${field#*:}"
	done
}

tsdl_types() {
	local bits

	for bits in 8 16 32 64; do
		echo "typealias integer { size = $bits; align = 8; signed = true; } := s$bits;"
		echo "typealias integer { size = $bits; align = 8; } := u$bits;"
		echo "typealias integer { size = $bits; align = 8; base = 16; } := x$bits;"
	done
	echo 'typealias string := str;'
	echo 'typedef integer { size = 8; align = 8; encoding = UTF8; } comm[16];'
}

# These three use the variables of mkctf.
ctf_metadata() {
	echo '/* CTF 1.8 */'
	tsdl_types
	cat <<- END
		trace { major = 1; minor = 8; byte_order = $order; $trace
			packet.header := struct { u32 magic; u64 stream_instance_id; }; };
		env { $env };
		clock { name = monotonic; freq = $hertz; $clock };
		typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;
		stream {
			packet.context := struct { time timestamp_begin; time timestamp_end;
				u64 content_size; u64 packet_size; u64 packet_seq_num;
				u64 events_discarded; u32 cpu_id; };
			event.header := struct { u32 id; time timestamp; };
			${context:+event.context := struct { $(tsdl_members "${context[@]}") \};}
		};
		$declarations
	END
}

ctf_end_packet() {
	local events=$bytes bits=$((8 * (64 + ${#bytes} / 4))) number

	((${#packet[@]})) || return 0
	bytes=''
	put_number 4 0xc1fc1fc1
	for number in "$cpu" "${packet[@]:0:2}" "$bits" "$bits" "$((sequence++))" "${packet[2]:-0}"; do
		put_number 8 "$number"
	done
	put_number 4 "$cpu"
	printf %b "$bytes$events" >> "$directory/$file"
	bytes='' packet=()
}

ctf_add_event() {
	local time=$1 name=$2 field

	shift 2
	if [[ ! ${ids[$name]:-} ]]; then
		ids[$name]=${#ids[@]}
		declarations+="event { name = \"$name\"; id = ${ids[$name]};"
		declarations+=" fields := struct { $(tsdl_members "${@:${#context[@]} + 1}") }; };"$'\n'
	fi
	put_number 4 "${ids[$name]}"
	put_number 8 "$time"
	for field in "${context[@]}"; do
		put_value "${field%%:*}" "$1"
		shift
	done
	for field; do
		put_value "${field%%:*}" "${field#*=}"
	done
}

# mkctf DIRECTORY: a trace of CTF 1.8, from the script on standard input.
#   trace|env|clock|declare TSDL       adds to the metadata
#   hertz NUMBER                       of the clock
#   context TYPE:NAME...               each event has these
#   stream FILE CPU [SEQUENCE]         with the number of its first packet
#   packet BEGIN END [DISCARDED]       the count is a running one
#   skip                               leaves out a packet's number
#   TIME EVENT CONTEXT... TYPE:NAME=VALUE...
mkctf() {
	local directory=$1 hertz=1000000000 trace='' env='' clock='' declarations='' bytes=''
	local words context=() packet=() file cpu sequence
	local -A ids=()

	mkdir -p "$directory"
	while read -ra words; do
		case ${words[0]} in
		trace | env | clock) local "${words[0]}+=${words[*]:1}" ;;
		hertz) hertz=${words[1]} ;;
		declare) declarations+=${words[*]:1}$'\n' ;;
		context) context=("${words[@]:1}") ;;
		stream) ctf_end_packet && file=${words[1]} cpu=${words[2]} sequence=${words[3]:-0} ;;
		packet) ctf_end_packet && packet=("${words[@]:1}") ;;
		skip) ctf_end_packet && sequence=$((sequence + 1)) ;;
		*) ctf_add_event "${words[@]}" ;;
		esac
	done
	ctf_end_packet
	ctf_metadata > "$directory/metadata"
}

# mkeventlog: OCaml's, of process 77, from lines of NS TYPE NUMBER...
mkeventlog() {
	local bytes='' ns type first second
	local -A types=([entry]=0 [exit]=1 [counter]=2 [alloc]=3 [flush]=4 [other]=9)

	put_value header u32/0xc1fc1fc1,u16/1,u16/0
	while read -r ns type first second; do
		put_value header "u64/$ns,u32/77,u32/${types[$type]}"
		case $type in
		entry | exit) put_number 2 "$first" ;;
		counter) put_value fields "u64/$first,u16/$second" ;;
		alloc) put_value fields "u64/$first,u8/$second" ;;
		*) put_number 8 "$first" ;;
		esac
	done
	printf %b "$bytes"
}
