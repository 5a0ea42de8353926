$(BUILD)/bin/fuzz-cov: private LIBS += -lZydis
