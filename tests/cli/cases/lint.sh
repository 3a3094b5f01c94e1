# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# The checks that `make lint` makes of the tree's layout.

# includes FILE LINE: checks a FILE that has only that line, in a tree of three layers.
includes() {
	mkdir -p include/api low/inner high "${1%/*}"
	touch include/api/a.h low/a.h low/inner/a.h high/a.h
	printf '%s\n' include low 'low/inner low' 'high include low/' > layers
	echo "$2" > "$1"
	"$top/scripts/check-includes" layers "$1"
}

test_an_include_may_only_run_downwards() {
	includes high/b.c '#include "low/inner/a.h"'
	includes high/b.c '#include <api/a.h>'
	includes low/b.c '#include <stdio.h>'
	includes low/b.c '#include "a.h"'
	exits 1 includes low/b.c '#include "high/a.h"'
	contains said '^low/b.c:1: low may not include high/a.h'
	exits 1 includes low/b.c '# include <high/a.h>'
	exits 1 includes low/b.c '#include "inner/a.h"'
	exits 1 includes low/b.c '#include <api/a.h>'
	exits 1 includes low/inner/b.c '#include "../../high/a.h"'
	contains said 'low/inner may not include high/a.h'
	exits 1 includes new/b.c 'int a;'
	contains said 'is in no layer'
}

test_the_table_of_layers_cannot_have_a_cycle() {
	mkdir a
	echo 'int a;' > a/a.c
	printf '%s\n' 'a b' 'b a' > layers
	exits 1 "$top/scripts/check-includes" layers a/a.c
	contains said '^layers:1: a may name only an earlier layer, not b'
	printf '%s\n' a 'b a' 'a b' > layers
	exits 1 "$top/scripts/check-includes" layers a/a.c
	contains said '^layers:3: a is listed twice'
}

test_a_tag_may_be_defined_once() {
	echo 'struct one { int a; }; struct two; struct { int a; } b;' > a.h
	echo 'struct one *p; struct two { int a; }; struct { int a; } c;' > b.c
	"$top/scripts/check-tags" a.h b.c
	echo 'void f(void) { enum one { A } a; }' > c.c
	exits 1 "$top/scripts/check-tags" a.h b.c c.c
	contains said 'the tag one is .*defined at'
}
