# SPDX-License-Identifier: MIT
# `make install`, `make uninstall` and `make deb`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/rtmon
UNITDIR ?= $(PREFIX)/lib/systemd/system
MODULEDIR := $(PREFIX)/src/rtmon-$(VERSION)
# The man pages quote --help, so a cross build needs programs that run here.
NATIVE_BUILD ?= $(BUILD)

LIBRARIES := $(addprefix $(BUILD)/lib/,librtmon librtmonstubs libfrs)
COMMANDS := rtmond rtmon-client rtview
MANUAL := README.md CHANGELOG.md LICENSE $(wildcard doc/*.md doc/*/*.md doc/*.png examples/*.c)
MODULE_SOURCES = events.def $(wildcard include/rtmon/*.h) $(shell find kmod -type f \
	\( -name '*.[ch]' -o -name Kbuild -o -name Makefile \) ! -name '*.mod.c' ! -name '*.gen.h')

# Installing writes nothing in this tree, so `sudo make install` leaves it yours.
EXPAND = packaging/expand $(foreach name,VERSION PREFIX BINDIR LIBDIR INCLUDEDIR DOCDIR \
	NATIVE_BUILD,'$(name)=$($(name))')

# The stubs call nothing, and packaging tools take a library without libc for a static one.
$(BUILD)/lib/librtmonstubs.so.1: LDFLAGS += -Wl,--no-as-needed

define newline


endef

# The names in a man page's NAME section, other than its own.
aliases = $(filter-out $(notdir $(basename $(1))), \
	$(shell sed -n '/^\.SH NAME/,/ \\- /{ /^\./d; s/ \\- .*//; s/\\-/-/g; y/,/ /; p; }' $(1)))
man_path = $(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

# Calls $(1) with HOW, FROM and TO for each installed file.
define each_file
$(foreach name,$(COMMANDS),$(call $(1),program,$(BUILD)/bin/$(name),$(BINDIR)/$(name)))
$(foreach file,$(LIBRARIES:=.a) $(LIBRARIES:=.so.1), \
	$(call $(1),copy,$(file),$(LIBDIR)/$(notdir $(file))))
$(foreach name,$(notdir $(LIBRARIES)),$(call $(1),link,$(name).so.1,$(LIBDIR)/$(name).so))
$(foreach file,$(wildcard include/sys/*.h), \
	$(call $(1),copy,$(file),$(INCLUDEDIR)/sys/$(notdir $(file))))
$(foreach name,rtmon.pc frs.pc,$(call $(1),expand,packaging/$(name),$(LIBDIR)/pkgconfig/$(name)))
$(call $(1),expand,rtmond/rtmond.service,$(UNITDIR)/rtmond.service)
$(call $(1),copy,packaging/sysusers.conf,$(PREFIX)/lib/sysusers.d/rtmon.conf)
$(foreach name,$(COMMANDS), \
	$(call $(1),copy,packaging/completion.bash,$(DATADIR)/bash-completion/completions/$(name)))
$(foreach page,$(wildcard doc/man/*.[1-8]),$(call $(1),expand,$(page),$(call man_path,$(page))) \
	$(foreach name,$(call aliases,$(page)), \
		$(call $(1),link,$(notdir $(page)),$(call man_path,$(name)$(suffix $(page))))))
$(foreach file,$(MANUAL),$(call $(1),copy,$(file),$(DOCDIR)/$(file)))
$(foreach file,$(MODULE_SOURCES),$(call $(1),copy,$(file),$(MODULEDIR)/$(file)))
$(call $(1),expand,packaging/dkms.conf,$(MODULEDIR)/dkms.conf)
endef

put_program = install -m755 $(1) $(2)
put_copy = install -m644 $(1) $(2)
put_link = ln -sf $(1) $(2)
put_expand = $(EXPAND) < $(1) > $(2) && chmod 644 $(2)
put = $(if $(V),,@)umask 022 && mkdir -p '$(DESTDIR)$(dir $(3))' && \
	$(call put_$(1),$(2),'$(DESTDIR)$(3)')$(newline)
take = $(if $(V),,@)$(RM) '$(DESTDIR)$(3)'$(newline)

.PHONY: install uninstall deb
install: all
	$(call each_file,put)

# Of the directories, only these two are rtmon's alone.
uninstall:
	$(call each_file,take)
	@for directory in '$(DESTDIR)$(DOCDIR)' '$(DESTDIR)$(MODULEDIR)'; do \
		test ! -d "$$directory" || find "$$directory" -type d -empty -delete; \
	done

deb:
	@scripts/install-packages build deb
	@BUILD=$(BUILD) packaging/build-debs
