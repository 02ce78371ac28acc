# The manual and the API reference, as a site in build/docs. Its first page is index.html.

.PHONY: docs docs-manual docs-c docs-java docs-dotnet docs-python docs-rust

SITE := $(CURDIR)/build/docs
SITE_VENV := $(TOOLS)/site
SITE_TOOLS := $(SITE_VENV)/installed

$(SITE_TOOLS): scripts/site/requirements.txt
	$(PYTHON) -m venv --clear $(SITE_VENV)
	$(SITE_VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	touch $@

docs: docs-c docs-java docs-python docs-rust
	@echo "open $(SITE)/index.html"

# MkDocs empties the site, so it comes first.
docs-c docs-java docs-python docs-rust: docs-manual

# The pages keep their places in the checkout, with the files that they link to.
docs-manual: docs-dotnet $(SITE_TOOLS)
	rm -rf build/manual
	mkdir -p build/manual/api
	cp --recursive build/docfx/pages build/manual/api/dotnet
	cp --recursive --parents *.md LICENSE-* docs bindings/spark/example/*.java build/manual
	$(SITE_VENV)/bin/mkdocs build --quiet --config-file scripts/site/mkdocs.yml

docs-c: $(TOOLS)/doxygen/installed
	KERNWERK_VERSION=$(VERSION) $(TOOLS)/doxygen/bin/doxygen scripts/site/Doxyfile

docs-java: $(JAVA_TOOLS)
	$(JAVA_HOME)/bin/javadoc -quiet -Xdoclint:all,-missing -d $(SITE)/api/java bindings/java/src/main/java/io/kernwerk/*.java

# DocFX reads the assembly and its comments, and finds the framework's assemblies beside it. It writes Markdown for
# MkDocs, since conda-forge's build has no templates.
docs-dotnet: $(TOOLS)/docfx/installed $(DOTNET_TOOLS)
	$(DOTNET) build bindings/dotnet/Kernwerk --configuration Release --framework net8.0 --verbosity quiet \
		--disable-build-servers
	rm -rf build/docfx
	install -D -m 644 -t build/docfx scripts/site/docfx.json bindings/dotnet/Kernwerk/bin/Release/net8.0/Kernwerk.{dll,xml} \
		$(DOTNET_ROOT)/packs/Microsoft.NETCore.App.Ref/*/ref/net8.0/*.dll
	$(TOOLS)/docfx/lib/dotnet/dotnet exec $(TOOLS)/docfx/libexec/docfx/docfx.dll metadata build/docfx/docfx.json \
		--logLevel error

docs-python: build $(SITE_TOOLS)
	PYTHONPATH=bindings/python/src KERNWERK_LIBRARY=$(LIBRARY) $(SITE_VENV)/bin/pdoc --docformat numpy \
		--output-directory $(SITE)/api/python kernwerk

docs-rust:
	cargo doc --quiet --locked --no-deps --lib
	cp --recursive $(RELEASE)/../doc $(SITE)/api/rust
