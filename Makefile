# `make demo` and `make test` fetch the tools that are missing. CONTRIBUTING.md describes every target.

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
SHELL := bash
.SHELLFLAGS := -euo pipefail -c

RELEASE := $(abspath $(or $(CARGO_TARGET_DIR),target))/release
LIBRARY := $(RELEASE)/libkernwerk.so
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

include make/tools.mk make/generated.mk make/cpp.mk make/java.mk make/dotnet.mk
include make/package.mk make/windows.mk make/arm.mk make/releases.mk
include make/libsvm.mk make/kmlib.mk make/turtlekit.mk make/python.mk make/docs.mk

.PHONY: build demo test test-parts test-links test-rust test-abi format lint test-interop bench gpu-bundle clean

build:
	cargo build --release --locked

demo: build/cpp/demo build-java-demo build-dotnet-demo
	@$(RELEASE)/kernwerk devices
	@echo; echo "C++"; build/cpp/demo
	@echo; echo "Java"; $(JAVA) -Dkernwerk.library=$(LIBRARY) -cp $(JAVA_CLASSES):build/java/demo Demo
	@echo; echo "C#"; $(DOTNET) build/dotnet/demo/Demo.dll

test:
	@mkdir -p build
	@$(MAKE) --no-print-directory test-parts 2>&1 | tee build/test.log
	@$(PYTHON) scripts/count_tests.py build/test.log

test-parts: lint check-generated test-links test-rust test-abi test-cpp test-java test-dotnet

test-links:
	$(PYTHON) tests/docs/links.py

test-rust:
	cargo test --release --locked

# After `cargo test`, this builds the test programs and prints their paths, for an emulator to run.
LIST_TEST_PROGRAMS := --no-run --test '*' --message-format json-render-diagnostics \
	| sed -n 's/.*"kind":\["test"\].*"executable":"\([^"]*\)".*/\1/p'

test-abi: build
	$(PYTHON) tests/abi/hostile.py $(LIBRARY) cpu

GENERATED_HEADERS := include/kernwerk.h include/kernwerk_compat.h
C_SOURCES = $(filter-out $(GENERATED_HEADERS),$(shell find examples include kernels tests -type f \
	-regex '.*\.\(c\|cpp\|cu\|cuh\|h\|hpp\)'))

# The makefiles for Java and C# add their formatters to `format` and `lint`.
format: $(PYTHON_TOOLS)
	cargo fmt --all
	$(VENV)/bin/ruff format .
	@$(VENV)/bin/clang-format -i $(C_SOURCES)

# With --release, Clippy shares the build's macros and C code.
lint: $(PYTHON_TOOLS)
	cargo fmt --all --check
	@$(VENV)/bin/clang-format --dry-run --Werror $(C_SOURCES)
	cargo clippy --release --workspace --all-targets --locked -- -D warnings
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(PYTHON) scripts/check_imports_test.py --quiet
	$(PYTHON) scripts/check_imports.py src

# Each script installs what it needs, and finds the build and the tools in its environment. prepare-NAME builds for it.
INTEROP := $(sort $(basename $(notdir $(wildcard tests/interop/*.sh))))
INTEROP_ENVIRONMENT = KERNWERK_RELEASE=$(RELEASE) KERNWERK_TOOLS=$(TOOLS) KERNWERK_VERSION=$(VERSION) MVN="$(MVN)"
# These run Cargo or Maven on the files that the others read.
INTEROP_ALONE := simd spark
# These take longest. If they started last, a core would be idle for minutes.
INTEROP_FIRST := memory packages arm windows
INTEROP_SIDE_BY_SIDE := $(INTEROP_FIRST) $(filter-out $(INTEROP_ALONE) $(INTEROP_FIRST),$(INTEROP))

test-interop: test-slow $(INTEROP_ALONE:%=interop-%) $(INTEROP:%=prepare-%)
	$(INTEROP_ENVIRONMENT) bash scripts/side_by_side.sh $(INTEROP_SIDE_BY_SIDE:%=tests/interop/%.sh)

.PHONY: test-slow
test-slow: build
	KERNWERK_SLOW_TESTS=1 cargo test --release --locked --test '*' -- slow

interop-%: prepare-%
	$(INTEROP_ENVIRONMENT) bash tests/interop/$*.sh

prepare-%: build $(PYTHON_TOOLS) ;

prepare-docs: build-java-demo build-jars $(DOTNET_TOOLS) $(BINDING_TOOLS)
prepare-harnesses: package-native
prepare-packages: package
prepare-packages-arm: package build/cpp/demo
prepare-packages-windows: package build/cpp/demo $(patsubst %,$(TOOLS)/%/installed,clang windows-jdk windows-dotnet)
prepare-sanitizers: build/cpp/tests build/cpp/sanitized

.PHONY: test-spark
test-spark: interop-spark

# It needs `cargo install cargo-fuzz`. An allocation that cannot fail politely crashes under the cap on memory.
.PHONY: fuzz
fuzz:
	cargo fuzz build --fuzz-dir .fuzz --sanitizer none --codegen-units 16 --target-dir target/fuzz
	for parser in $(or $(ONLY),$(notdir $(wildcard tests/parsers/inputs/*))); do \
		mkdir -p build/fuzz/$$parser; \
		(ulimit -v 1048576; KERNWERK_PARSER=$$parser target/fuzz/*/release/parsers -max_total_time=$(or $(SECONDS_EACH),180) \
			-timeout=10 -artifact_prefix=build/fuzz/$$parser- build/fuzz/$$parser tests/parsers/inputs/$$parser); \
	done

bench: build
	cargo bench --locked --bench '*'

gpu-bundle: build/cpp/tests build/cpp/demo build-java-tests build-java-demo build-dotnet-tests build-dotnet-demo
	JAVA_HOME=$(JAVA_HOME) DOTNET_ROOT=$(DOTNET_ROOT) MVN="$(MVN) --file bindings/java" \
		$(PYTHON) scripts/gpu_bundle.py $(RELEASE) build/gpu-bundle

clean:
	rm -rf build bindings/java/target
	cargo clean
