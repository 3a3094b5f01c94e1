/* SPDX-License-Identifier: MIT */
/* What OCaml's runtime calls the numbers in its eventlog. */
#ifndef CONVERT_IMPORT_OCAML_H
#define CONVERT_IMPORT_OCAML_H

#include "viewer/text/text.h"

/* These leave the name in @name, and return it. */
const char *ocaml_phase_name(struct text *name, unsigned int phase);
const char *ocaml_counter_name(struct text *name, unsigned int counter);
const char *ocaml_bucket_name(struct text *name, unsigned int bucket);

#endif
