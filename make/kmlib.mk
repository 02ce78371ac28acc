# The stand-in for KMLib's GPU project: its tests, its NuGet source package, and a folder to unpack over KMLib.

.PHONY: build-kmlib-tests test-kmlib package-kmlib

test-parts: test-kmlib
package prepare-kmlib: package-kmlib

build-kmlib-tests: build $(DOTNET_TOOLS)
	$(call dotnet_build,bindings/kmlib/tests,kmlib-tests)

test-kmlib: build-kmlib-tests
	$(DOTNET) build/dotnet/kmlib-tests/KMLib.GPU.Tests.dll $(ONLY)

KMLIB_FOLDER := build/kmlib/KMLib.CUDA

package-kmlib: package-dotnet
	$(DOTNET) pack bindings/kmlib/nuget --verbosity quiet --disable-build-servers --output $(PACKAGES)/nuget -p:Version=$(VERSION)
	rm -rf $(KMLIB_FOLDER)
	install -D -m 644 -t $(KMLIB_FOLDER) bindings/kmlib/folder/KMLib.GPU.csproj
	install -D -m 644 -t $(KMLIB_FOLDER)/Kernwerk bindings/kmlib/src/*.cs docs/kmlib.md LICENSE-MIT LICENSE-APACHE $(LICENCES) \
		bindings/dotnet/Kernwerk/bin/Release/netstandard2.0/Kernwerk.dll \
		$(PACKAGED)/out/libkernwerk.so $(WINDOWS_OUT)/libkernwerk.dll
	tar --create --gzip --owner=0 --group=0 --file $(PACKAGES)/kernwerk-kmlib-$(VERSION)-x86_64.tar.gz \
		--directory $(dir $(KMLIB_FOLDER)) $(notdir $(KMLIB_FOLDER))
