//! SPIR-V kernels, read back from the binary.

mod function;
mod module;
mod opcodes;

use std::panic::catch_unwind;

pub(crate) use module::Module;
use rspirv::{binary::Disassemble, dr};

/// rspirv panics on some malformed modules, such as one with a string that runs past its end.
fn parse(bytes: &[u8]) -> Option<dr::Module> {
    catch_unwind(|| dr::load_bytes(bytes)).ok()?.ok()
}

pub(crate) fn disassemble(bytes: &[u8]) -> Option<String> {
    catch_unwind(|| Some(parse(bytes)?.disassemble() + "\n")).ok()?
}

#[cfg(test)]
mod tests {
    use crate::Artifact;

    #[test]
    fn a_malformed_module_is_unreadable() {
        let overrunning_string = [0x0723_0203_u32, 0x0001_0000, 0, 2, 0, 0x0010_000b, 1];
        for bytes in [vec![], vec![1, 2, 3], overrunning_string.map(u32::to_le_bytes).concat()] {
            let artifact = Artifact::Spirv(bytes);
            assert_eq!(artifact.open().program(0).unwrap_err().construct, "a malformed module");
            assert_eq!(artifact.listing(), None);
        }
    }
}
