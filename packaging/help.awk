# SPDX-License-Identifier: MIT
# Turns a command's --help into a part of its man page: SYNOPSIS or OPTIONS.

function roff(text)
{
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/  +/, " ", text)
	return "\\&" text
}

# A term and its meaning are two spaces apart, or more.
function entry(line,    term)
{
	term = line
	sub(/  .*/, "", term)
	line = substr(line, length(term) + 1)
	sub(/^ +/, "", line)
	print ".TP\n.B " roff(term)
	if (line != "")
		print roff(line)
}

NR == 1 { sub(/^[Uu]sage:/, "      ") }

# The forms come first, then a summary that the page has in its own words.
!past_summary {
	past_summary = $0 == ""
	if (part == "SYNOPSIS" && sub(/^       /, "")) {
		sub(/  .*/, "")
		print roff($0) "\n.br"
	}
	next
}

part != "OPTIONS" || $0 == "" { next }

# The help of a command makes one subsection.
sub(/^usage: /, "") { print ".SS " roff($0); in_command = 1; next }
in_command && /^Options:$/ { next }
in_command && /^[^ ]/ { print ".PP\n" roff($0); next }
in_command && /^  -h, / { next }

/^[^ ]/ { sub(/:$/, ""); print ".SS " roff($0); next }
/^(  [^ ]|      -)/ { sub(/^ +/, ""); entry($0); next }

# What remains goes on from the line above, unless it has a label.
{
	sub(/^ +/, "")
	print ($1 ~ /:$/ ? ".br\n" : "") roff($0)
}
