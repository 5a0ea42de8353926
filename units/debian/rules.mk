# The package is what install gives. With '-o all', another VERSION is packed with no compiling.
DEBDIR   = $(BUILD)
DEB_WORK = $(DEBDIR)/deb-$(VERSION)

.PHONY: deb
deb: all
	rm -rf $(DEB_WORK)
	$(MAKE) -s -o all install DESTDIR=$(DEB_WORK)/debian/tmp PREFIX=/usr SYSCONFDIR=/etc \
		ZSHDIR=/usr/share/zsh/vendor-completions ARCHLIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH)
	units/debian/pack $(DEB_WORK) $(DEBDIR) $(VERSION) $(BOOT_UNITS)
	rm -rf $(DEB_WORK)
