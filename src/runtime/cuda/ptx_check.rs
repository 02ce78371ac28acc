//! The test that a kernel's arguments in Rust are laid out as its PTX expects. It needs no GPU.

use std::alloc::Layout;

use regex_lite::Regex;

use super::{Arguments, CudaKernel};

impl<A: Arguments> CudaKernel<A> {
    /// Panics unless each variant's parameters have the sizes and alignments of the fields of `A`.
    pub(crate) fn assert_matches_ptx(&self) {
        let name = self.name.to_str().unwrap();
        let in_rust: Vec<Layout> = A::PARAMETERS.iter().map(|parameter| parameter.layout).collect();
        for variant in self.module.variants {
            let in_ptx = parameters_in_ptx(variant.ptx, name);
            assert_eq!(in_rust, in_ptx, "{name} in {}.sm{}.ptx", self.module.name, variant.architecture);
        }
    }
}

/// Reads declarations such as `.param .u32 count` and `.param .align 8 .b8 rows[32]`.
fn parameters_in_ptx(ptx: &str, kernel: &str) -> Vec<Layout> {
    let (_, from_parameters) = ptx.split_once(&format!(".entry {kernel}(")).expect("the PTX has no such kernel");
    let (parameters, _) = from_parameters.split_once(')').unwrap();
    let declaration =
        Regex::new(r"\.param (?:\.align (?<align>\d+) )?\.[a-z](?<bits>\d+) \w+(?:\[(?<count>\d+)\])?").unwrap();

    let layout_of = |parameter: &str| {
        let parts = declaration.captures(parameter).expect("an unknown form of parameter");
        let number = |name| parts.name(name).map(|digits| digits.as_str().parse::<usize>().unwrap());
        let element_bytes = number("bits").unwrap() / 8;
        let bytes = element_bytes * number("count").unwrap_or(1);
        Layout::from_size_align(bytes, number("align").unwrap_or(element_bytes)).unwrap()
    };
    parameters.split(',').map(layout_of).collect()
}

mod tests {
    use crate::runtime::cuda::{CudaKernel, Fatbin, Module, Variant, kernel_arguments};

    static MODULE: Module = Module {
        name: "example",
        variants: &[Variant {
            architecture: "75",
            ptx: ".entry add(\n\t.param .align 4 .b8 add_param_0[12],\n\t.param .f64 add_param_1\n)",
            machine_code: &Fatbin([]),
        }],
    };

    #[test]
    fn the_same_layout_passes() {
        kernel_arguments!(Same { sizes: [u32; 3], scale: f64 });
        CudaKernel::<Same>::new(&MODULE, c"add").assert_matches_ptx();
    }

    #[test]
    #[should_panic(expected = "add in example.sm75.ptx")]
    fn a_narrower_argument_fails() {
        kernel_arguments!(Narrower { sizes: [u32; 3], scale: f32 });
        CudaKernel::<Narrower>::new(&MODULE, c"add").assert_matches_ptx();
    }

    #[test]
    #[should_panic(expected = "add in example.sm75.ptx")]
    fn a_missing_argument_fails() {
        kernel_arguments!(Missing { sizes: [u32; 3] });
        CudaKernel::<Missing>::new(&MODULE, c"add").assert_matches_ptx();
    }
}
