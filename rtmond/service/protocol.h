/* SPDX-License-Identifier: MIT */
/* What the service and its clients agree on.  See doc/reference/service.md. */
#ifndef RTMOND_SERVICE_PROTOCOL_H
#define RTMOND_SERVICE_PROTOCOL_H

/* Not in /run/rtmon, which containers are given. */
#define SERVICE_SOCKET "/run/rtmon.sock"
#define SERVICE_GROUP "rtmon"
#define PROTOCOL_VERSION 1

/* With its newline, in either direction. */
#define PROTOCOL_LINE_MAX 4096

/* The names of logs, beside a CPU's number. */
#define NAME_OF_WHOLE "whole"
#define NAME_OF_NUMBERED "numbered"

#endif
