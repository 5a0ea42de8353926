# fuzz-trace is put into any container, and runs in the target's environment, so it must need no loader and no
# library. The sanitizers cannot be linked in that way.
$(BUILD)/bin/fuzz-trace: private LIBS = $(if $(SANITIZE),,-static-pie) -Wl,--as-needed,--gc-sections,--wrap=dlopen \
	-ldw -lelf -liberty -lz -llzma -lbz2 -ljansson -lmd -lm

# This is loaded into targets, so it is built with no sanitizer and no counters.
LINE_BUFFER = $(BUILD)/bin/line-buffer.so
all: $(LINE_BUFFER)
$(LINE_BUFFER): bin/fuzz-trace/preload/line-buffer.c Makefile | $(SETUP)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -shared -o $@ $<
