//! SPIR-V kernels, read back from the binary.

mod function;
mod module;
mod opcodes;

pub(crate) use module::Module;
use rspirv::binary::Disassemble;

pub(crate) fn disassemble(bytes: &[u8]) -> Option<String> {
    rspirv::dr::load_bytes(bytes).ok().map(|module| module.disassemble() + "\n")
}
