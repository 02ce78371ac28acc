# The libraries and the command for 64-bit Arm Linux, built on x86-64. They are packaged as in package.mk.

.PHONY: arm-native arm-tests lint-arm

ARM_TARGET := aarch64-unknown-linux-gnu
ARM_BUILD := $(abspath $(or $(CARGO_TARGET_DIR),target))/arm
ARM_OUT := $(ARM_BUILD)/$(ARM_TARGET)/release
ARM_TOOLS := $(TOOLS)/arm/installed
ARM_PREFIX := $(TOOLS)/arm/bin/aarch64-conda-linux-gnu

# The compiler's default specs would write its own folder into each file as an rpath.
ARM_FLAGS := -Clinker=$(ARM_PREFIX)-gcc -Clink-arg=-specs=builtin.specs $(STRIPPED)

# $(call arm_cargo,COMMAND)
arm_cargo = PATH="$(TOOLS)/cross-rust/bin:$$PATH" RUSTFLAGS='$(ARM_FLAGS)' \
	TARGET_CC=$(ARM_PREFIX)-gcc TARGET_AR=$(ARM_PREFIX)-ar KERNWERK_SONAME=$(SONAME) $(WITH_MACHINE_CODE) \
	cargo $(1) --release --locked --target $(ARM_TARGET) --target-dir $(ARM_BUILD)

arm-native: machine-code $(CROSS_RUST_TOOLS) $(ARM_TOOLS)
	$(call arm_cargo,build) -p kernwerk -p kernwerk-libsvm -p kernwerk-libsvm-324

# Lists the test programs in a file, for tests/interop/arm.sh to run.
arm-tests: arm-native
	$(call arm_cargo,test) $(LIST_TEST_PROGRAMS) > $(ARM_BUILD)/tests.txt

lint-arm: machine-code $(CROSS_RUST_TOOLS) $(ARM_TOOLS)
	$(call arm_cargo,clippy) --lib --bins --tests -- -D warnings

prepare-arm: lint-arm arm-tests
