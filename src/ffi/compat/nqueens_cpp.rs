//! The same entry points under their Itanium C++ linker names, so that existing object files link unchanged.

use std::ffi::{c_int, c_longlong};

use super::nqueens::{solve_nqueen, solve_nqueen_cuda, solve_nqueen_mcpu};

#[unsafe(export_name = "_Z12solve_nqueeni")]
extern "C" fn on_one_thread(n: c_int) -> c_longlong {
    solve_nqueen(n)
}

#[unsafe(export_name = "_Z17solve_nqueen_mcpui")]
extern "C" fn on_all_cores(n: c_int) -> c_longlong {
    solve_nqueen_mcpu(n)
}

#[unsafe(export_name = "_Z17solve_nqueen_cudaii")]
extern "C" fn on_the_gpu(n: c_int, steps: c_int) -> c_longlong {
    solve_nqueen_cuda(n, steps)
}
