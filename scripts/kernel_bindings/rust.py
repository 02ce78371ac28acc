"""Writes an engine's declarations as Rust."""

import re
from collections.abc import Iterator

from .declarations import Constant, Declarations, Enum, Fields, Module, Struct

RUNTIME_ITEMS = ["CudaKernel", "DevicePointer", "Module", "Untyped", "kernel_arguments", "module"]


def render(engine: str, found: Declarations) -> str:
    items = [
        "\n".join(constant_item(name, constant) for name, constant in found.constants.items()),
        *(enum_item(name, enum) for name, enum in found.enums.items()),
        *(struct_item(name, struct) for name, struct in found.structs.items()),
        *argument_items(found.parameters),
        *(module_item(engine, name, module) for name, module in found.modules.items()),
        test_item(found.modules),
    ]
    body = "\n\n".join(items)
    imports = ", ".join(name for name in RUNTIME_ITEMS if re.search(rf"\b{name}\b", body))
    return f"""//! Generated from `kernels/{engine}` by `make kernels`. The CUDA source explains each item.

use crate::runtime::cuda::{{{imports}}};

{body}
"""


def constant_item(name: str, constant: Constant) -> str:
    return f"pub(crate) const {name}: {constant.type} = {constant.value};"


def enum_item(name: str, enum: Enum) -> str:
    """A number with named values, since a Rust enum could not be read back from the device."""
    values = "\n".join(f"pub const {upper_case(key)}: Self = Self({value});" for key, value in enum.values.items())
    return f"""/// See `{enum.source}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct {name}({enum.integer_type});

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl {name} {{ {values} }}"""


def struct_item(name: str, struct: Struct) -> str:
    fields = "".join(f"pub {field}: {rust_type}," for field, rust_type in struct.fields.items())
    alignment = f", align({struct.alignment})" if struct.over_aligned else ""
    return f"""/// See `{struct.source}`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C{alignment})]
pub(crate) struct {name} {{ {fields} }}

const _: () = assert!(size_of::<{name}>() == {struct.size} && align_of::<{name}>() == {struct.alignment});"""


def argument_items(parameters: dict[str, Fields]) -> Iterator[str]:
    """Kernels with the same parameters share a type, so that the host can choose among them."""
    first_with: dict[tuple[tuple[str, str], ...], str] = {}
    for kernel, fields in parameters.items():
        name = arguments_type(kernel)
        first = first_with.setdefault(tuple(fields.items()), name)
        if first == name:
            lines = "".join(f"    {field}: {rust_type},\n" for field, rust_type in fields.items())
            yield f"kernel_arguments!({name} {{\n{lines}}});"
        else:
            yield f"pub(crate) type {name} = {first};"


def module_item(engine: str, name: str, module: Module) -> str:
    kernels = "\n".join(
        f"pub(crate) static {kernel.upper()}: CudaKernel<{arguments_type(kernel)}> = "
        f'CudaKernel::new(&MODULE, c"{kernel}");'
        for kernel in module.kernels
    )
    architectures = ", ".join(f'"{architecture}"' for architecture in module.architectures)
    return f"""/// The kernels of `{name}.cu`.
pub(crate) mod {name} {{
use super::*;

static MODULE: Module = module!("{engine}_{name}", {architectures});

{kernels}
}}"""


def test_item(modules: dict[str, Module]) -> str:
    checks = "\n".join(
        f"{name}::{kernel.upper()}.assert_matches_ptx();"
        for name, module in modules.items()
        for kernel in module.kernels
    )
    return f"#[test]\nfn every_kernel_has_the_parameters_of_its_ptx() {{ {checks} }}"


def arguments_type(kernel: str) -> str:
    return kernel.title().replace("_", "") + "Arguments"


def upper_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).upper()
