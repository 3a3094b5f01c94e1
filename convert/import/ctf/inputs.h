/* SPDX-License-Identifier: MIT */
/* The directories that libbabeltrace2 is given to read. */
#ifndef CONVERT_IMPORT_CTF_INPUTS_H
#define CONVERT_IMPORT_CTF_INPUTS_H

#include "convert/import/import.h"

#define CTF_METADATA "metadata"
/*
 * A stand-in's metadata has this key for tracer_major, to hide it from the
 * library.
 */
#define CTF_HIDDEN_MAJOR "tracer_MAJOR"

struct ctf_input {
	char *path;
	char *name; /* below what the user named: "kernel/", or "" */
	bool is_damaged; /* it stands in for one damaged stream file */
};

struct ctf_inputs {
	ARRAY(struct ctf_input) list;
	u64 bytes; /* of all the streams */
	ARRAY(u64) cut_times; /* at which files end whose indexes list more */
	char *scratch; /* the directory of the stand-ins, or NULL */
};

/* find.c */
/* Whether @file, whose bytes @in has, is a trace's metadata or a stream. */
bool ctf_has_file(const char *file, struct byte_reader *in);
/*
 * Finds the traces in and below the directory import->file, or the trace that
 * it is a file of.
 */
int ctf_find(struct ctf_inputs *inputs, struct import *import,
	     struct error *err);
void ctf_inputs_add(struct ctf_inputs *inputs, const char *path,
		    const char *name, bool is_damaged);
void ctf_inputs_free(struct ctf_inputs *inputs);
/* Whether the metadata in @directory is that of OCaml's eventlog. */
bool ctf_is_ocaml(const char *directory);

/* Calls @fn with the name of each stream file, in order. */
typedef void ctf_stream_fn(void *arg, const char *file, u64 size);
void ctf_for_each_stream(const char *directory, ctf_stream_fn *fn, void *arg);

/* cuts.c */
/* Reports the stream files that are shorter than their tracer left them. */
void ctf_check_sizes(struct ctf_inputs *inputs, struct import *import,
		     const char *directory, const char *name);

enum ctf_ending {
	ENDING_UNKNOWN,
	ENDING_FLUSHED,
	ENDING_FULL, /* the tracer had an event that the packet had no room for */
};

/* Why the last packet of LTTng's stream file ended.  @is_old means before 2.8. */
enum ctf_ending ctf_ending_of(const char *path, bool is_old);

/* repair.c */
/*
 * Replaces each input that the library refuses by stand-ins that it takes.
 * They are temporary files, which the caller must remove.
 */
int ctf_repair(struct ctf_inputs *inputs, struct import *import,
	       struct error *err);

#endif
