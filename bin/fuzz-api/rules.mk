# The dashboard and the OpenAPI document are part of the program. The folder is a prerequisite so that a
# file that has gone is noticed.
API_FILES = bin/fuzz-api/openapi.json $(sort $(wildcard $(addprefix bin/fuzz-api/web/*.,html css js svg png ico)))

$(BUILD)/gen/api-files.c: bin/fuzz-api/embed $(API_FILES) $(wildcard bin/fuzz-api/web)
	@mkdir -p $(@D)
	$< $(API_FILES) >$@

$(BUILD)/gen/api-files.o: $(BUILD)/gen/api-files.c bin/fuzz-api/files.h | $(SETUP)
	$(COMPILE) -Ibin/fuzz-api -c -o $@ $<

$(BUILD)/bin/fuzz-api: $(BUILD)/gen/api-files.o
