# The library and the command for x86-64 Windows, built on Linux with MinGW.

.PHONY: windows-native windows-tests lint-windows

WINDOWS_TARGET := x86_64-pc-windows-gnu
WINDOWS_BUILD := $(abspath $(or $(CARGO_TARGET_DIR),target))/windows
WINDOWS_RELEASE := $(WINDOWS_BUILD)/$(WINDOWS_TARGET)/release
WINDOWS_OUT := $(CURDIR)/build/windows/out
WINDOWS_TOOLS := $(TOOLS)/mingw/installed
LLVM_TOOLS := $(TOOLS)/cross-rust/lib/rustlib/x86_64-unknown-linux-gnu/bin

# $(call windows_cargo,COMMAND). conda-forge has no standard library for this target, so Cargo builds it.
windows_cargo = PATH="$(TOOLS)/cross-rust/bin:$(TOOLS)/mingw/bin:$$PATH" RUSTC_BOOTSTRAP=1 RUSTFLAGS='$(STRIPPED)' \
	KERNWERK_SONAME=libkernwerk.dll $(WITH_MACHINE_CODE) \
	cargo $(1) -Zbuild-std=std,panic_unwind --release --locked --target $(WINDOWS_TARGET) --target-dir $(WINDOWS_BUILD)

# The DLL is renamed, since kernwerk.dll is the .NET assembly Kernwerk.dll to Windows.
# LLD writes the short import format, which both MSVC and MinGW take. `-static -lkernwerk` finds only this name.
windows-native: machine-code $(CROSS_RUST_TOOLS) $(WINDOWS_TOOLS)
	$(call windows_cargo,build)
	install -D -t $(WINDOWS_OUT) $(WINDOWS_RELEASE)/kernwerk.exe
	install $(WINDOWS_RELEASE)/kernwerk.dll $(WINDOWS_OUT)/libkernwerk.dll
	$(LLVM_TOOLS)/llvm-readobj --coff-exports $(WINDOWS_OUT)/libkernwerk.dll \
		| sed -n -e '1i LIBRARY libkernwerk.dll\nEXPORTS' -e 's/^ *Name: //p' > $(WINDOWS_BUILD)/libkernwerk.def
	$(LLVM_TOOLS)/rust-lld -flavor link /machine:x64 /def:$(WINDOWS_BUILD)/libkernwerk.def /out:$(WINDOWS_OUT)/kernwerk.lib

# Lists the test programs in a file, for tests/interop/windows.sh to run.
windows-tests: windows-native
	$(call windows_cargo,test) $(LIST_TEST_PROGRAMS) > build/windows/tests.txt

# On this target, Clippy asks for `const` in each `thread_local!` that has it already.
lint-windows: machine-code $(CROSS_RUST_TOOLS) $(WINDOWS_TOOLS)
	$(call windows_cargo,clippy) --lib --bins --tests -- -D warnings -A clippy::missing_const_for_thread_local

prepare-windows: lint-windows windows-tests $(TOOLS)/clang/installed
