# The Python package: its tests, its types and its wheels.

.PHONY: test-python lint-python package-python

BINDING_VENV := $(TOOLS)/python-binding
BINDING_TOOLS := $(BINDING_VENV)/installed

# Most of these packages' modules are never imported, so compiling them all would not pay.
$(BINDING_TOOLS): bindings/python/requirements.txt
	$(PYTHON) -m venv --clear $(BINDING_VENV)
	$(BINDING_VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	touch $@

# pip builds the package as it does from a git URL, and the tests import what it has installed.
test-parts: test-python
test-python: build $(BINDING_TOOLS)
	rm -rf build/python
	$(BINDING_VENV)/bin/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --target build/python .
	PYTHONPATH=$(CURDIR)/build/python $(BINDING_VENV)/bin/pytest --quiet -rs -p no:cacheprovider bindings/python/tests \
		$(if $(ONLY),-k '$(ONLY)')

lint: lint-python
lint-python: $(PYTHON_TOOLS) $(BINDING_TOOLS)
	$(VENV)/bin/mypy --python-executable $(BINDING_VENV)/bin/python bindings/python/src bindings/python/hatch_build.py

# $(call wheel,BUILD_OUTPUTS,PLATFORM_TAG)
wheel = KERNWERK_WHEEL_BINARIES=$(1) KERNWERK_WHEEL_PLATFORM=$(2) KERNWERK_WHEEL_LICENCES=$(LICENCES) \
	$(BINDING_VENV)/bin/hatchling build --target wheel --directory $(PACKAGES)

package: package-python
package-python: package-all-native $(BINDING_TOOLS)
	$(call wheel,$(PACKAGED)/out,manylinux_2_28_x86_64)
	$(call wheel,$(ARM_OUT),manylinux_2_28_aarch64)
	$(call wheel,$(WINDOWS_OUT),win_amd64)
