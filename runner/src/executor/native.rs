//! Loads and calls compiled code. This runs only in the executor's child.

#![allow(unsafe_code, reason = "calling into code that a compiler under test has just written")]

use std::{
    ffi::c_void,
    path::{Path, PathBuf},
};

use libloading::Library;
use serde::{Deserialize, Serialize};

/// Followed on the socket by the arguments of each row, and answered by the result of each.
#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub(super) library: PathBuf,
    pub(super) function: String,
    pub(super) caller: String,
    pub(super) control_bits: u32,
    pub(super) rows: usize,
    pub(super) result_size: usize,
}

type Caller = unsafe extern "C" fn(program: *const c_void, arguments: *const u8, result: *mut u8);

/// Room for the widest vector, aligned as a kernel's store may assume.
#[repr(align(128))]
struct ResultSlot([u8; 128]);

pub(super) struct Loaded {
    path: PathBuf,
    library: Library,
}

impl Loaded {
    pub(super) fn open(path: &Path) -> Option<Self> {
        // SAFETY: the worker has just linked this from programs and a harness, with no
        // initializers.
        let library = unsafe { Library::new(path) }.ok()?;
        Some(Self { path: path.to_owned(), library })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn run(&self, call: &Call, arguments: &[u8]) -> Option<Vec<u8>> {
        // SAFETY: the harness defines every caller with this signature. The program is only an
        // address.
        let (caller, program) = unsafe {
            (
                *self.library.get::<Caller>(&call.caller).ok()?,
                *self.library.get::<*const c_void>(&call.function).ok()?,
            )
        };
        let size = arguments.len() / call.rows;
        let mut results = Vec::with_capacity(call.rows * call.result_size);
        for row in 0..call.rows {
            // Not zero, so that a result which was never written does not pass for one.
            let mut result = ResultSlot([0xa5; 128]);
            let row = arguments[row * size..][..size].as_ptr();
            // SAFETY: the caller reads one row of arguments and writes one result. If the code is
            // wrong enough to do more, it harms only this process, which exists to take that.
            unsafe { call_in_mode(call.control_bits, caller, program, row, result.0.as_mut_ptr()) };
            results.extend(&result.0[..call.result_size]);
        }
        Some(results)
    }
}

/// Rust must never run in another floating-point mode, so the switch, the call and the switch back
/// are one piece of assembly.
#[cfg(target_arch = "x86_64")]
unsafe fn call_in_mode(
    bits: u32,
    caller: Caller,
    program: *const c_void,
    row: *const u8,
    result: *mut u8,
) {
    const DEFAULT_MXCSR: u32 = 0x1f80;
    let modes = [DEFAULT_MXCSR | bits, DEFAULT_MXCSR];
    // SAFETY: as for a plain call, and r12, which holds `modes`, is saved by the callee.
    unsafe {
        std::arch::asm!(
            "ldmxcsr [r12]",
            "call {caller}",
            "ldmxcsr [r12 + 4]",
            caller = in(reg) caller,
            in("r12") modes.as_ptr(),
            in("rdi") program,
            in("rsi") row,
            in("rdx") result,
            clobber_abi("C"),
        );
    }
}

/// Elsewhere only programs in the default mode are sent.
#[cfg(not(target_arch = "x86_64"))]
unsafe fn call_in_mode(
    _: u32,
    caller: Caller,
    program: *const c_void,
    row: *const u8,
    result: *mut u8,
) {
    // SAFETY: passed on from this function's own caller.
    unsafe { caller(program, row, result) }
}
