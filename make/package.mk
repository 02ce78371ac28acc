# What users install. Its libraries hold machine code beside the PTX. Those for Linux have a soname, and need glibc 2.28
# at most. windows.mk and arm.mk build the other platforms' files.

.PHONY: package machine-code package-native package-all-native package-tarball package-arm-tarball package-windows-zip
.PHONY: package-java package-dotnet package-crate install

PREFIX ?= /usr/local
PACKAGES := build/package
PACKAGED := $(abspath $(or $(CARGO_TARGET_DIR),target))/packaged
ABI := $(shell sed -n 's/^\#define KW_ABI_VERSION //p' include/kernwerk.h)
SONAME := libkernwerk.so.$(ABI)
SYSROOT := $(TOOLS)/packaging/x86_64-conda-linux-gnu/sysroot
FATBINS := $(patsubst kernels/ptx/%.ptx,build/machine-code/%.fatbin,$(wildcard kernels/ptx/*.ptx))
FILL_IN := sed -e 's/@VERSION@/$(VERSION)/g' -e 's/@SONAME@/$(SONAME)/g'

LICENCES := build/LICENSE-THIRD-PARTY

$(LICENCES): Cargo.lock scripts/third_party_licences.py
	@mkdir -p $(@D)
	$(PYTHON) scripts/third_party_licences.py > $@

package: package-tarball package-arm-tarball package-windows-zip package-java package-dotnet package-crate
	@cd $(PACKAGES) && find . -type f ! -name '*.sha1' | sort | xargs du -h

build/machine-code/%.fatbin: kernels/ptx/%.ptx scripts/assemble_kernels.py | $(PACKAGING_TOOLS)
	@mkdir -p $(@D)
	$(PYTHON) scripts/assemble_kernels.py $(TOOLS)/packaging/bin $< $@

# The compiler's own search path comes before its sysroot, so the old libraries are named first.
OLD_GLIBC := --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -L$(TOOLS)/packaging/lib
# No platform's files hold symbols, or the folders of the machine that built them.
STRIPPED := -Cstrip=symbols --remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)=cargo \
	--remap-path-prefix=$(TOOLS)/cross-rust/lib/rustlib/src=rust
PACKAGED_FLAGS := $(OLD_GLIBC:%=-Clink-arg=%) $(STRIPPED)

WITH_MACHINE_CODE := KERNWERK_MACHINE_CODE=$(CURDIR)/build/machine-code

machine-code: $(PACKAGING_TOOLS)
	@$(MAKE) --silent --jobs=$$(nproc) $(FATBINS)

package-native: machine-code
	$(WITH_MACHINE_CODE) KERNWERK_SONAME=$(SONAME) \
		CFLAGS=--sysroot=$(SYSROOT) RUSTFLAGS='$(PACKAGED_FLAGS)' \
		cargo build --release --locked --target x86_64-unknown-linux-gnu --target-dir $(PACKAGED) \
		-p kernwerk -p kernwerk-libsvm -p kernwerk-libsvm-324
	ln -sfn x86_64-unknown-linux-gnu/release $(PACKAGED)/out

package-all-native: package-native arm-native windows-native

# $(call install_portable_files,PREFIX) installs what is the same on every platform.
define install_portable_files
	for header in $$(find include -type f); do install -D -m 644 $$header "$(1)/$$header"; done
	install -D -m 644 -t "$(1)/share/doc/kernwerk" README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE $(LICENCES)
	install -D -m 644 -t "$(1)/share/doc/kernwerk/docs" docs/*
	install -d "$(1)/lib/pkgconfig" "$(1)/lib/cmake/kernwerk"
	for name in kernwerk kernwerk-harness; do \
		$(FILL_IN) packaging/$$name.pc.in > "$(1)/lib/pkgconfig/$$name.pc"; \
	done
	for name in kernwerk-config kernwerk-config-version; do \
		$(FILL_IN) packaging/$$name.cmake.in > "$(1)/lib/cmake/kernwerk/$$name.cmake"; \
	done
endef

# $(call install_for_linux,BUILD_OUTPUTS,PREFIX)
define install_for_linux
	install -D -t "$(2)/bin" $(1)/kernwerk
	install -D $(1)/libkernwerk.so "$(2)/lib/libkernwerk.so.$(ABI).$(VERSION)"
	ln -sf libkernwerk.so.$(ABI).$(VERSION) "$(2)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(2)/lib/libkernwerk.so"
	$(call install_libsvm,$(1),$(2)/lib/kernwerk/libsvm)
	$(call install_portable_files,$(2))
endef

install package-tarball package-arm-tarball package-windows-zip package-all-native: $(LICENCES)

install: package-native
	$(call install_for_linux,$(PACKAGED)/out,$(DESTDIR)$(PREFIX))

# $(call linux_tarball,BUILD_OUTPUTS,NAME)
define linux_tarball
	rm -rf build/$(2)
	$(call install_for_linux,$(1),build/$(2))
	mkdir -p $(PACKAGES)
	tar --create --gzip --owner=0 --group=0 --file $(PACKAGES)/$(2).tar.gz --directory build $(2)
endef

package-tarball: package-native
	$(call linux_tarball,$(PACKAGED)/out,kernwerk-$(VERSION)-linux-x86_64)

package-arm-tarball: arm-native
	$(call linux_tarball,$(ARM_OUT),kernwerk-$(VERSION)-linux-aarch64)

WINDOWS_ZIP := kernwerk-$(VERSION)-windows-x86_64

package-windows-zip: windows-native
	rm -rf build/$(WINDOWS_ZIP)
	install -D -t build/$(WINDOWS_ZIP)/bin $(WINDOWS_OUT)/{kernwerk.exe,libkernwerk.dll}
	install -D -m 644 -t build/$(WINDOWS_ZIP)/lib $(WINDOWS_OUT)/kernwerk.lib
	$(call install_portable_files,build/$(WINDOWS_ZIP))
	mkdir -p $(PACKAGES)
	$(PYTHON) -m zipfile --create $(PACKAGES)/$(WINDOWS_ZIP).zip build/$(WINDOWS_ZIP)

MAVEN_PACKAGING := package org.apache.maven.plugins:maven-source-plugin:3.3.1:jar-no-fork \
	org.apache.maven.plugins:maven-javadoc-plugin:3.6.3:jar -Dmaven.test.skip -Ddoclint=all,-missing

# $(call add_to_repository,FOLDER,ARTIFACT) lays a module's jars out as in any Maven repository.
define add_to_repository
	install -D -m 644 -t $(PACKAGES)/maven/io/kernwerk/$(2)/$(VERSION) $(1)/target/$(2)-$(VERSION){,-sources,-javadoc}.jar
	sed -e 's/$${revision}/$(VERSION)/' -e '/<revision>/d' $(1)/pom.xml \
		> $(PACKAGES)/maven/io/kernwerk/$(2)/$(VERSION)/$(2)-$(VERSION).pom
endef

# The libraries, laid out as in the jar.
JAR_LIBRARIES := build/java/native

package-java: package-all-native $(JAVA_TOOLS)
	rm -rf $(PACKAGES)/maven $(JAR_LIBRARIES) bindings/*/target/{apidocs,maven-javadoc-plugin-stale-data.txt}
	$(MVN) --quiet --file bindings $(MAVEN_PACKAGING)
	$(call add_to_repository,bindings/java,kernwerk)
	$(call add_to_repository,bindings/spark,kernwerk-spark)
	install -D -t $(JAR_LIBRARIES)/io/kernwerk/linux-x86_64 $(PACKAGED)/out/libkernwerk.so
	install -D -t $(JAR_LIBRARIES)/io/kernwerk/linux-aarch64 $(ARM_OUT)/libkernwerk.so
	install -D -t $(JAR_LIBRARIES)/io/kernwerk/windows-x86_64 $(WINDOWS_OUT)/libkernwerk.dll
	install -D -m 644 -t $(JAR_LIBRARIES)/io/kernwerk LICENSE-MIT LICENSE-APACHE $(LICENCES)
	$(JAVA_HOME)/bin/jar --update --file $(PACKAGES)/maven/io/kernwerk/kernwerk/$(VERSION)/kernwerk-$(VERSION).jar \
		-C $(JAR_LIBRARIES) io
	for file in $$(find $(PACKAGES)/maven -type f); do sha1sum $$file | cut -c 1-40 > $$file.sha1; done

package-dotnet: package-all-native $(DOTNET_TOOLS)
	$(DOTNET) pack bindings/dotnet/Kernwerk --verbosity quiet --disable-build-servers --output $(PACKAGES)/nuget \
		-p:PackagedLibrary=$(PACKAGED)/out/libkernwerk.so -p:PackagedLicences=$(abspath $(LICENCES)) \
		-p:PackagedArmLibrary=$(abspath $(ARM_OUT))/libkernwerk.so \
		-p:PackagedWindowsLibrary=$(WINDOWS_OUT)/libkernwerk.dll

package-crate:
	cargo package --quiet --locked --allow-dirty --no-verify --target-dir $(PACKAGED)
	install -D -m 644 -t $(PACKAGES) $(PACKAGED)/package/kernwerk-$(VERSION).crate
