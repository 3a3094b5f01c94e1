# SPDX-License-Identifier: MIT
# rtview links these; they use the viewer's symbols and text.
CONVERT_SOURCES := $(call sources_in,convert)
CONVERT_LIBS := -lz -ltracecmd -ltraceevent -lbabeltrace2
