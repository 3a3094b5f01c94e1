/* SPDX-License-Identifier: MIT */
/* How CTF's files begin, in either byte order. */
#ifndef CONVERT_IMPORT_CTF_MAGIC_H
#define CONVERT_IMPORT_CTF_MAGIC_H

#define CTF_MAGIC_SIZE 4
/* These begin each packet of a stream. */
#define CTF_MAGIC_BIG "\xc1\xfc\x1f\xc1"
#define CTF_MAGIC_LITTLE "\xc1\x1f\xfc\xc1"
/* Metadata is in packets of its own, or plain text. */
#define CTF_METADATA_BIG "\x75\xd1\x1d\x57"
#define CTF_METADATA_LITTLE "\x57\x1d\xd1\x75"
#define CTF_METADATA_TEXT "/* CTF "
/* CTF 2's metadata is a sequence of JSON texts. */
#define CTF_METADATA_JSON "\x1e{"

#endif
