# The compiler's list of dependencies leaves out what the assembler includes.
$(BUILD)/obj/bin/fuzz-coverage/pages.o: bin/fuzz-coverage/style.css
