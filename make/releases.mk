# Each release, taken from git and built once by its own Makefile, for the checks that it has not been broken.

.PHONY: test-releases build-jars

RELEASED := $(addprefix $(CURDIR)/build/releases/,$(shell grep -v '^\#' tests/releases/commits.txt))
export KERNWERK_RELEASED := $(RELEASED)

RELEASE_CHECKS := abi api old-programs old-commands old-files

test-releases: $(RELEASE_CHECKS:%=interop-%)

$(RELEASE_CHECKS:%=prepare-%): $(RELEASED:%=%/built)
prepare-api: build-jars $(DOTNET_TOOLS) $(API_TOOLS)
prepare-old-programs: build-jars build-dotnet-demo
prepare-old-files prepare-java-host: build-jars

# The profile also lists Spark's jars, in bindings/spark/target/cluster.classpath.
BUILD_JARS := --quiet --file bindings -Pcluster-test -DskipTests package

build-jars: $(JAVA_TOOLS)
	$(MVN) $(BUILD_JARS)

$(CURDIR)/build/releases/%/built: | $(JAVA_TOOLS) $(DOTNET_TOOLS)
	git cat-file -e $* || { echo "the release $* is not in this clone; run git fetch --unshallow"; exit 1; }
	mkdir -p $(@D)
	git archive $* | tar --extract --directory $(@D)
	$(MAKE) --directory $(@D) KERNWERK_TOOLS=$(TOOLS) CARGO_TARGET_DIR=$(@D)/target \
		build/cpp/demo build-java-demo build-dotnet-demo
	cd $(@D) && $(MVN) -Drevision=released $(BUILD_JARS)
	$(DOTNET) pack $(@D)/bindings/dotnet/Kernwerk --verbosity quiet --disable-build-servers --output $(@D)/build/nuget \
		-p:PackagedLibrary=$(@D)/target/release/libkernwerk.so
	touch $@
