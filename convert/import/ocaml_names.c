// SPDX-License-Identifier: MIT
#include "convert/import/ocaml.h"

/* Blocks are counted by words up to 9, then by tens of words up to 99. */
#define FIRST_OF_TENS 10
#define LARGE_BUCKET 19

static const char *const phases[] = {
	"compact/main",
	"compact/recompact",
	"explicit/gc_set",
	"explicit/gc_stat",
	"explicit/gc_minor",
	"explicit/gc_major",
	"explicit/gc_full_major",
	"explicit/gc_compact",
	"major",
	"major/roots",
	"major/sweep",
	"major/mark/roots",
	"major/mark/main",
	"major/mark/final",
	"major/mark",
	"major/mark/global_roots_slice",
	"major_roots/global",
	"major_roots/dynamic_global",
	"major_roots/local",
	"major_roots/C",
	"major_roots/finalised",
	"major_roots/memprof",
	"major_roots/hook",
	"major/check_and_compact",
	"minor",
	"minor/local_roots",
	"minor/ref_tables",
	"minor/copy",
	"minor/update_weak",
	"minor/finalized",
	"explicit/gc_major_slice",
};

static const char *const counters[] = {
	"alloc_jump",
	"force_minor/alloc_small",
	"force_minor/make_vect",
	"force_minor/set_minor_heap_size",
	"force_minor/weak",
	"force_minor/memprof",
	"major/mark/slice/remain",
	"major/mark/slice/fields",
	"major/mark/slice/pointers",
	"major/work/extra",
	"major/work/mark",
	"major/work/sweep",
	"minor/promoted",
	"request_major/alloc_shr",
	"request_major/adjust_gc_speed",
	"request_minor/realloc_ref_table",
	"request_minor/realloc_ephe_ref_table",
	"request_minor/realloc_custom_table",
};

static const char *look_up(struct text *name, const char *const *names,
			   size_t count, const char *kind, unsigned int number)
{
	text_clear(name);
	if (number < count)
		text_add(name, names[number]);
	else
		text_printf(name, "%s %u", kind, number);
	return text_string(name);
}

const char *ocaml_phase_name(struct text *name, unsigned int phase)
{
	return look_up(name, phases, ARRAY_SIZE(phases), "phase", phase);
}

const char *ocaml_counter_name(struct text *name, unsigned int counter)
{
	return look_up(name, counters, ARRAY_SIZE(counters), "counter",
		       counter);
}

const char *ocaml_bucket_name(struct text *name, unsigned int bucket)
{
	unsigned int tens = bucket - FIRST_OF_TENS + 1;

	text_clear(name);
	if (bucket < FIRST_OF_TENS)
		text_printf(name, "alloc %02u", bucket);
	else if (bucket < LARGE_BUCKET)
		text_printf(name, "alloc %u0-%u9", tens, tens);
	else if (bucket == LARGE_BUCKET)
		text_add(name, "alloc large");
	else
		text_printf(name, "alloc bucket %u", bucket);
	return text_string(name);
}
