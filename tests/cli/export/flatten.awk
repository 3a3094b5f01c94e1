# SPDX-License-Identifier: MIT
# Makes protoc's text into JSON: a flat object for each ftrace event and for each
# other packet, with its message's name as "kind".

function add(key, value) {
	members = members (members ? "," : "") "\"" key "\":" value
}

function emit() {
	print "{" members "}"
	members = ""
}

/ {$/ {
	path[++depth] = $1
	if (path[2] == "ftrace" ? depth == 4 : depth == 2 && $1 != "interned")
		add("kind", "\"" $1 "\"")
	if (depth == 3 && $1 == "event")
		add("cpu", cpu)
	next
}

$1 == "}" {
	if (path[2] == "ftrace" ? depth == 3 : depth == 1)
		emit()
	if (--depth == 0)
		members = path[2] = ""
	next
}

{
	key = substr($1, 1, length($1) - 1)
	value = substr($0, index($0, ": ") + 2)
	gsub(/\\'/, "'", value)
	gsub(/\\[0-7][0-7][0-7]/, "?", value)
	if (key == "type")
		value = "\"" value "\""
}

key ~ /^[0-9]/ { print "a field that the schema lacks: " $0 > "/dev/stderr"; exit 1 }
depth == 2 && path[2] == "ftrace" { cpu = value; next }
key ~ /^is/ { held = value; next }
key == "key" { add("arg_" substr(value, 2, length(value) - 2), held); next }
{ add(key, value) }
