# Tests of the package on Debian's own kernel, in an emulated machine. TESTS may name some of the files.

GUEST_DISK    = build/guest
GUEST_PACKAGE = $(DEBDIR)/fuzzpipe_$(VERSION)_$$(dpkg --print-architecture).deb

.PHONY: guest
guest: deb examples
	tests/guest/make-disk $(GUEST_DISK) $(GUEST_PACKAGE)
	BUILD=$(BUILD) tests/guest/run $(GUEST_DISK) $(GUEST_PACKAGE) $(or $(TESTS),tests/guest/*.bats)
