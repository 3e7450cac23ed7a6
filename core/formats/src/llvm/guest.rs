//! The processors that compiled code runs on, and for those that QEMU emulates, a whole program
//! around a batch. It needs no C library, and does not start one that it is linked with.
//!
//! The program answers requests on standard input until that ends. A request is a [`header`], then
//! the arguments of each row. The answer is the result of each row, [`result_stride`] bytes apart.

use canonball_ir::{DenormalMode, Denormals, Float, Program, Rounding, Type};
use itertools::Itertools;

use super::harness::{Callee, size_of};

/// Of a request's arguments, and of its results.
pub const BUFFER_BYTES: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    X86_64,
    AArch64,
    Arm,
    RiscV64,
}

impl Processor {
    pub fn of(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Self::X86_64),
            "aarch64" | "arm64" => Some(Self::AArch64),
            "riscv64" => Some(Self::RiscV64),
            name if name.contains("eb") || name.starts_with("arm64") => None,
            name => (name.starts_with("arm") || name.starts_with("thumb")).then_some(Self::Arm),
        }
    }

    /// QEMU's name for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::AArch64 => "aarch64",
            Self::Arm => "arm",
            Self::RiscV64 => "riscv64",
        }
    }

    /// The one that Debian builds for.
    pub fn triple(self) -> String {
        match self {
            Self::Arm => "armv7a-unknown-linux-gnueabihf".to_owned(),
            _ => format!("{}-unknown-linux-gnu", self.name()),
        }
    }

    /// Shell patterns for the C library and the compiler's support routines, where
    /// Debian's cross packages put them. Only code that calls one needs it.
    pub fn archives(self) -> [String; 3] {
        let triple =
            format!("{}-linux-gnu{}", self.name(), if self == Self::Arm { "eabihf" } else { "" });
        let [libm, libc] = ["m", "c"].map(|name| format!("/usr/{triple}/lib/lib{name}.a"));
        [libm, format!("/usr/lib/gcc-cross/{triple}/*/libgcc.a"), libc]
    }

    /// What QEMU needs to be told, to have the features that `llc` can be asked for.
    pub const fn emulator_flags(self) -> &'static [&'static str] {
        match self {
            Self::X86_64 => &["-cpu", "max"],
            Self::RiscV64 => &["-cpu", "rv64,v=true,vext_spec=v1.0"],
            Self::AArch64 | Self::Arm => &[],
        }
    }

    /// The bits of the control register that put it in the program's modes, if any do. An operation whose
    /// rounding mode is dynamic gets the `usual` one.
    pub fn control_bits(self, program: &Program, usual: Rounding) -> Option<u32> {
        let rounding = program.assumed_rounding(usual)?;
        // In the order of `Rounding::ALL`.
        let (codes, shift) = match self {
            _ if rounding == Rounding::Nearest => ([0; 4], 0),
            // The support routines for these, and for ARM's long integers, always round to nearest.
            _ if program.formats().any(|float| float.width() < 32) => return None,
            Self::Arm => return None,
            Self::X86_64 => ([0, 3, 2, 1], 13),
            Self::AArch64 => ([0, 3, 1, 2], 22),
            Self::RiscV64 => ([0, 1, 3, 2], 0),
        };
        Some(self.denormal_bits(program)? | codes[rounding as usize] << shift)
    }

    /// One setting serves float and double, and it keeps the sign. The narrower formats are computed in float,
    /// where a half is normal.
    fn denormal_bits(self, program: &Program) -> Option<u32> {
        const X86_FLUSH_TO_ZERO: u32 = 0x8000;
        const X86_DENORMALS_ARE_ZERO: u32 = 0x40;
        const ARM_FLUSH_TO_ZERO: u32 = 1 << 24;
        let flushes = |mode| {
            (mode != DenormalMode::PositiveZero).then_some(mode == DenormalMode::PreserveSign)
        };
        let wanted = |float| {
            let Denormals { output, input } = program.environment().of(float);
            match (self, flushes(output)?, flushes(input)?) {
                (_, false, false) => Some(0),
                _ if !matches!(float, Float::Single | Float::Double) => None,
                (Self::X86_64, output, input) => Some(
                    u32::from(output) * X86_FLUSH_TO_ZERO
                        + u32::from(input) * X86_DENORMALS_ARE_ZERO,
                ),
                (Self::AArch64 | Self::Arm, true, true) => Some(ARM_FLUSH_TO_ZERO),
                _ => None,
            }
        };
        // LangRef promises the float override only on GPUs, so the general mode must agree with it.
        let widened = program.formats().contains(&Float::BFloat).then_some(Float::Single);
        program
            .formats()
            .chain(widened)
            .chain([Float::Double])
            .map(wanted)
            .all_equal_value()
            .ok()?
    }

    /// Whether a whole program can be written for it.
    pub const fn can_be_guest(self) -> bool {
        !self.assembly().is_empty()
    }

    /// The entry point, which gives `errno` a place; `read` or `write`; and the control register. RISC-V's word
    /// is `fsrm a0`, which the assembler of some releases does not take here.
    const fn assembly(self) -> &'static str {
        match self {
            Self::X86_64 => "",
            Self::AArch64 => {
                "
                _start: adrp x0, guest_thread; add x0, x0, :lo12:guest_thread; msr tpidr_el0, x0
                bl guest_serve; mov x0, #0; mov x8, #93; svc #0
                guest_transfer: add w8, w0, #63; svc #0; ret
                guest_control: mov w0, w0; msr fpcr, x0; ret"
            }
            Self::Arm => {
                "
                .arm; .fpu vfp
                _start: ldr r0, =guest_thread; ldr r7, =0xf0005; svc #0
                bl guest_serve; mov r0, #0; mov r7, #1; svc #0
                guest_transfer: push {r7, lr}; add r7, r0, #3; svc #0; pop {r7, pc}
                guest_control: vmsr fpscr, r0; bx lr
                .ltorg"
            }
            Self::RiscV64 => {
                "
                _start: lla tp, guest_thread; call guest_serve; li a0, 0; li a7, 93; ecall
                guest_transfer: addi a7, a0, 63; ecall; ret
                guest_control: .word 0x00251073; ret"
            }
        }
    }
}

/// A kernel's store may assume that its result is aligned.
pub const fn result_stride(ty: Type) -> usize {
    size_of(ty).next_power_of_two()
}

/// `callee` is a position in the list that the program was written for.
pub fn header(callee: usize, source: &Program, control_bits: u32, rows: usize) -> Vec<u8> {
    let row: usize = source.params().iter().map(|param| size_of(param.ty)).sum();
    let fields = [callee, control_bits as usize, rows, row, result_stride(source.result_type())];
    fields.into_iter().flat_map(|field| (field as u32).to_le_bytes()).collect()
}

/// To be linked with the batch and its harness.
pub fn write(processor: Processor, callees: &[Callee]) -> String {
    let symbols = ["_start", "guest_transfer", "guest_control"]
        .map(|name| format!(".globl {name}; .type {name}, %function"));
    let assembly = [".text", ".p2align 2"].into_iter().chain(symbols.iter().map(String::as_str));
    let assembly = assembly.chain(processor.assembly().lines().map(str::trim));
    let mut text = assembly.map(|line| format!("module asm \"{line}\"\n")).join("");

    let pairs = callees.iter().map(|callee| [callee.caller(), callee.name.clone()]).collect_vec();
    text.extend(
        pairs.iter().flatten().unique().map(|name| format!("declare void @\"{name}\"()\n")),
    );
    let table = pairs
        .iter()
        .flatten()
        .map(|name| format!("i8* bitcast (void ()* @\"{name}\" to i8*)"))
        .join(", ");
    text + &include_str!("guest.ll")
        .replace("$COUNT", &(2 * callees.len()).to_string())
        .replace("$BYTES", &BUFFER_BYTES.to_string())
        .replace("$TABLE", &table)
}
