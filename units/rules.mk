# Each template in units/systemd gives a system unit and a user unit. A line that starts with
# @system@ or @user@ is for that one alone. @HARDENING@, @OPENINGS@ for those that run targets, and @AS_ROOT@
# are the files of those names, for the system. So is @WATCHDOG@, for both.

BINDIR  = $(PREFIX)/bin
DATADIR = $(PREFIX)/share
LIBDIR  = $(PREFIX)/lib
# Every program lives here. Only these have a link in BINDIR, and only a new filter joins them.
LIBEXECDIR = $(PREFIX)/libexec/fuzzpipe
ON_PATH = fuzzctl fuzzlog2prom crashwatch fuzz-triage fuzzwatch fuzz-notify fuzz-corpus fuzz-cov fuzz-report fuzz-round \
	campaign-db fuzz-exec fuzz-init fuzz-doctor fuzz-update fuzz-targets fuzz-schedule \
	fuzz-launch budgetd triaged notifyd fuzz-api fuzz-measure fuzz-record fuzz-limit
# polkit looks in no other prefix.
POLKITDIR = $(if $(filter /usr,$(PREFIX)),/usr/share,/etc)/polkit-1/rules.d

UNITS      = $(patsubst units/systemd/%.in,%,$(wildcard units/systemd/*.in))
BOOT_UNITS = $(patsubst units/systemd/%.in,%,$(shell grep -l '^WantedBy=@BOOT_TARGET@' units/systemd/*.in))
MAN_PAGES  = $(patsubst man/%,%,$(wildcard man/*.[1-8]))
RULE_FILES = $(wildcard units/prometheus/*.yml)
GRAFANA    = units/grafana/fuzzpipe.json
# For containers that could not be removed while Docker was down.
AFTER_DOCKER = $(LIBDIR)/systemd/system/docker.service.wants/fuzzpipe-recover.service
GENERATORS = $(foreach scope,system user,$(LIBDIR)/systemd/$(scope)-generators/fuzz-schedule-generator)

system_target = multi-user.target
system_config = $(SYSCONFDIR)/fuzzpipe/fuzzpipe.yaml
user_target   = default.target
user_config   = %E/fuzzpipe/fuzzpipe.yaml

# $(call render_units,SCOPE,DIRECTORY). Done at each install, since PREFIX may be new.
define render_units
	install -d $(2)/$($(1)_target).wants
	for unit in $(UNITS); do \
		sed $(if $(filter system,$(1)),-e '/^@HARDENING@$$/r units/systemd/hardening' -e '/^@OPENINGS@$$/r units/systemd/openings' \
				-e '/^@AS_ROOT@$$/r units/systemd/as-root') \
			-e '/^@WATCHDOG@$$/r units/systemd/watchdog' -e 's/^@$(1)@//' -e '/^@[A-Za-z_]*@/d' -e 's|@BINDIR@|$(BINDIR)|g' -e 's|@LIBEXECDIR@|$(LIBEXECDIR)|g' -e 's/@SCOPE@/$(1)/g' \
			-e 's|@CONFIG@|$($(1)_config)|g' -e 's/@BOOT_TARGET@/$($(1)_target)/g' \
			units/systemd/$$unit.in >$(2)/$$unit && chmod 644 $(2)/$$unit || exit; \
	done
	for unit in $(BOOT_UNITS); do ln -sf ../$$unit $(2)/$($(1)_target).wants/ || exit; done
endef

# fuzzwatch(3) is for other people's programs and shared objects, so it is built apart: with no sanitizer.
INCLUDEDIR = $(PREFIX)/include
ARCHLIBDIR = $(LIBDIR)
all: $(BUILD)/libfuzzwatch.a
$(BUILD)/libfuzzwatch.a: $(patsubst lib/%.c,$(BUILD)/obj/pic/%.o,$(wildcard lib/fuzzwatch/*.c))
	rm -f $@
	$(AR) rcs $@ $^
$(BUILD)/obj/pic/%.o: lib/%.c Makefile | $(SETUP)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP -c -o $@ $<

# The few objects that hold these settings follow a change of them.
$(patsubst %.c,$(BUILD)/obj/%.o,$(shell grep -lE 'FUZZPIPE_VERSION|SYSCONFDIR' bin/*/*.c lib/*/*.c)): $(BUILD)/settings
$(BUILD)/settings: always
	@mkdir -p $(@D)
	@echo '$(VERSION) $(SYSCONFDIR)' | cmp -s - $@ || echo '$(VERSION) $(SYSCONFDIR)' >$@
.PHONY: always

# The demo and the rules work only in a checkout.
DOCDIR    = $(DATADIR)/doc/fuzzpipe
DOC_FILES = $(wildcard README.md man/*.png) \
	$(filter-out examples/demo examples/rules.mk,$(if $(wildcard examples),$(shell find examples -type f)))

# bash loads a command's completion by its name, so each program has a link to the one file.
BASHDIR = $(DATADIR)/bash-completion/completions
ZSHDIR  = $(DATADIR)/zsh/site-functions
# $(call render_completion,SHELL,FILE)
render_completion = sed -e 's|@LIBEXECDIR@|$(LIBEXECDIR)|' -e 's/@PROGRAMS@/$(ON_PATH)/' -e '/^\# shellcheck/d' \
	units/completion/fuzzpipe.$(1) | install -D -m 644 /dev/stdin $(DESTDIR)$(2)

man_path = $(DATADIR)/man/man$(subst .,,$(suffix $(1)))/$(1)
unit_paths = $(addprefix $(LIBDIR)/systemd/$(1)/,$(UNITS) $(addprefix $($(1)_target).wants/,$(BOOT_UNITS)))
INSTALLED = $(addprefix $(BINDIR)/,$(ON_PATH)) $(foreach page,$(MAN_PAGES),$(call man_path,$(page))) \
	$(AFTER_DOCKER) $(call unit_paths,system) $(call unit_paths,user) \
	$(GENERATORS) $(patsubst units/%,$(DATADIR)/fuzzpipe/%,$(RULE_FILES) $(GRAFANA)) \
	$(addprefix $(DOCDIR)/,$(DOC_FILES)) \
	$(addprefix $(LIBEXECDIR)/,complete $(notdir $(PROGRAMS) $(LINE_BUFFER))) \
	$(addprefix $(BASHDIR)/,$(ON_PATH)) $(ZSHDIR)/_fuzzpipe \
	$(INCLUDEDIR)/fuzzwatch.h $(ARCHLIBDIR)/libfuzzwatch.a $(ARCHLIBDIR)/pkgconfig/fuzzwatch.pc \
	$(LIBDIR)/sysusers.d/fuzzpipe.conf $(LIBDIR)/tmpfiles.d/fuzzpipe.conf $(POLKITDIR)/50-fuzzpipe.rules

# Only root changes the host, and only when the files are meant for this one. Anyone else gets the
# user units, with PREFIX=~/.local.
ON_HOST = $(if $(DESTDIR),,$(filter 0,$(shell id -u)))
AS_USER = $(if $(DESTDIR)$(ON_HOST),,yes)
USER_UNITDIR = $(if $(AS_USER),$(DATADIR),$(LIBDIR))/systemd/user

.PHONY: install uninstall
install: all
	install -D -m 644 -t $(DESTDIR)$(LIBEXECDIR) $(LINE_BUFFER)
	install -t $(DESTDIR)$(LIBEXECDIR) $(PROGRAMS)
	test -d $(DESTDIR)$(BINDIR) || install -d $(DESTDIR)$(BINDIR)
	ln -sfr -t $(DESTDIR)$(BINDIR) $(addprefix $(DESTDIR)$(LIBEXECDIR)/,$(ON_PATH))
	$(foreach page,$(MAN_PAGES),install -D -m 644 man/$(page) $(DESTDIR)$(call man_path,$(page)) &&) true
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/fuzzpipe/prometheus $(RULE_FILES)
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/fuzzpipe/grafana $(GRAFANA)
	for file in $(DOC_FILES); do \
		install -D -m "$$(test -x $$file && echo 755 || echo 644)" $$file $(DESTDIR)$(DOCDIR)/$$file || exit; \
	done
	install -D -t $(DESTDIR)$(LIBEXECDIR) units/completion/complete
	$(call render_completion,zsh,$(ZSHDIR)/_fuzzpipe)
	$(call render_completion,bash,$(BASHDIR)/fuzzctl)
	for name in $(filter-out fuzzctl,$(ON_PATH)); do ln -sf fuzzctl $(DESTDIR)$(BASHDIR)/$$name || exit; done
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR) lib/fuzzwatch/fuzzwatch.h
	install -D -m 644 -t $(DESTDIR)$(ARCHLIBDIR) $(BUILD)/libfuzzwatch.a
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' -e 's|@LIBDIR@|$(ARCHLIBDIR)|' -e 's/@VERSION@/$(VERSION)/' \
		lib/fuzzwatch/fuzzwatch.pc.in | install -D -m 644 /dev/stdin $(DESTDIR)$(ARCHLIBDIR)/pkgconfig/fuzzwatch.pc
	$(call render_units,user,$(DESTDIR)$(USER_UNITDIR))
ifeq ($(AS_USER),)
	$(call render_units,system,$(DESTDIR)$(LIBDIR)/systemd/system)
	install -d $(addprefix $(DESTDIR),$(dir $(GENERATORS) $(AFTER_DOCKER)))
	ln -sf ../fuzzpipe-recover.service $(DESTDIR)$(AFTER_DOCKER)
	$(foreach link,$(GENERATORS),ln -sf ../../../bin/fuzz-schedule $(DESTDIR)$(link) &&) true
	install -D -m 644 units/sysusers.conf $(DESTDIR)$(LIBDIR)/sysusers.d/fuzzpipe.conf
	install -D -m 644 units/tmpfiles.conf $(DESTDIR)$(LIBDIR)/tmpfiles.d/fuzzpipe.conf
	install -D -m 644 units/polkit.rules $(DESTDIR)$(POLKITDIR)/50-fuzzpipe.rules
	install -d $(DESTDIR)$(SYSCONFDIR)/fuzzpipe
endif
	$(if $(ON_HOST),units/prepare-host installed $(LIBDIR)/sysusers.d/fuzzpipe.conf $(LIBDIR)/tmpfiles.d/fuzzpipe.conf $(BOOT_UNITS))
	$(if $(AS_USER),-systemctl --user daemon-reload && systemctl --user start $(BOOT_UNITS))

uninstall:
	$(if $(ON_HOST),units/prepare-host removing)
	$(if $(AS_USER),-systemctl --user stop 'fuzz@*.service' && systemctl --user stop 'fuzzlog@*' 'fuzzpipe-*')
	rm -f $(addprefix $(DESTDIR),$(filter $(if $(AS_USER),$(PREFIX)/%,%),$(subst $(LIBDIR)/systemd/user,$(USER_UNITDIR),$(INSTALLED))))
	$(if $(ON_HOST),units/prepare-host removed)

include units/debian/rules.mk
