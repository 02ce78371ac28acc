# The PTX, the kernels' Rust declarations, the C headers and the C# and Python declarations are committed, so that
# `cargo build` needs Rust alone. So are the options that cog writes into each language, and the README's chart.

KERNELS := $(wildcard kernels/*/*.cu)
COMPILE_KERNELS = $(PYTHON) scripts/compile_kernel.py $(NVCC)
GPU_ENGINES := $(sort $(patsubst kernels/%/,%,$(dir $(KERNELS))))
DECLARE_KERNELS := PYTHONPATH=scripts $(VENV)/bin/python -m kernel_bindings
GENERATE_HEADERS := cargo run --quiet --locked -p kernwerk-headers --example headers --
CSHARP_DECLARATIONS := bindings/dotnet/Kernwerk/Native.g.cs
PYTHON_DECLARATIONS := bindings/python/src/kernwerk/_native.py
DECLARE_CTYPES = PYTHONPATH=tests/abi $(PYTHON) scripts/ctypes_declarations.py \
	| $(VENV)/bin/ruff format --stdin-filename $(PYTHON_DECLARATIONS)
WRITE_OPTIONS = $(VENV)/bin/cog -P -I scripts -p 'from options import *'
FILES_WITH_OPTIONS = $(shell grep -rlF --include='*.'{rs,hpp,java,cs} '[[[cog' src include bindings)
DRAW_CHART := $(PYTHON) scripts/speed_chart.py README.md

.PHONY: kernels headers options chart check-generated

# `make kernels ENGINE=svm` compiles one engine's alone.
kernels: $(CUDA_TOOLS) $(PYTHON_TOOLS)
	$(COMPILE_KERNELS) kernels/ptx $(filter kernels/$(ENGINE)%,$(KERNELS))
	$(DECLARE_KERNELS) src $(or $(ENGINE),$(GPU_ENGINES))

headers: $(PYTHON_TOOLS)
	$(GENERATE_HEADERS) include $(CSHARP_DECLARATIONS)
	$(DECLARE_CTYPES) > $(PYTHON_DECLARATIONS)

options: $(PYTHON_TOOLS)
	$(WRITE_OPTIONS) -r --verbosity=1 $(FILES_WITH_OPTIONS)
	$(MAKE) headers

chart:
	$(DRAW_CHART) > docs/speed.svg

check-generated: $(CUDA_TOOLS) $(PYTHON_TOOLS)
	$(DRAW_CHART) | cmp - docs/speed.svg || { echo "run make chart"; exit 1; }
	$(WRITE_OPTIONS) --check --diff --verbosity=1 $(FILES_WITH_OPTIONS) || { echo "run make options"; exit 1; }
	rm -rf build/generated
	$(COMPILE_KERNELS) build/generated/ptx $(KERNELS)
	diff -rq build/generated/ptx kernels/ptx || { echo "run make kernels"; exit 1; }
	$(DECLARE_KERNELS) build/generated $(GPU_ENGINES)
	for file in $(GPU_ENGINES:%=%/cuda/kernels.rs); do \
		diff -u src/$$file build/generated/$$file || { echo "run make kernels"; exit 1; }; \
	done
	$(GENERATE_HEADERS) build/generated build/generated/Native.g.cs
	for header in kernwerk.h kernwerk_compat.h; do \
		diff -u include/$$header build/generated/$$header || { echo "run make headers"; exit 1; }; \
	done
	diff -u $(CSHARP_DECLARATIONS) build/generated/Native.g.cs || { echo "run make headers"; exit 1; }
	$(DECLARE_CTYPES) | diff -u $(PYTHON_DECLARATIONS) - || { echo "run make headers"; exit 1; }
