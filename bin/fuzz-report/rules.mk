# The compiler's list of dependencies leaves out what the assembler includes.
$(BUILD)/obj/bin/fuzz-report/page.o: bin/fuzz-report/style.css
