//! A contract as a user names it.

use anyhow::{Result, anyhow, bail};
use canonball_ir::Dialect;
use canonball_oracle::{Contract, Declared};
use canonball_route::Step;
use itertools::Itertools;

/// `llvm@19`, `opencl`, `ptx` or `vulkan`. In parentheses, `vulkan` and `opencl` take all that a device declares.
pub fn parse_contract(text: &str) -> Result<Contract> {
    let unknown = || anyhow!("write llvm@RELEASE, opencl, ptx, vulkan or vulkan(PROPERTY …)");
    // A contract is written as a step is.
    let step = Step::parse(text.trim()).ok_or_else(unknown)?;
    let words =
        step.flags.iter().flat_map(|flag| flag.text().split(',')).filter(|word| !word.is_empty());
    Ok(match (step.tool.name(), &step.version, text.contains('(')) {
        ("llvm", Some(version), false) => {
            let release = version.split('.').next().and_then(|major| major.parse().ok());
            Contract::llvm(release.ok_or_else(unknown)?, false)
        }
        ("llvm", None, false) => Contract::of(Dialect::Llvm),
        ("opencl", None, _) => Contract::OpenCl { declared: declared(words)? },
        ("ptx", None, false) => Contract::Ptx,
        ("vulkan", None, false) => Contract::of(Dialect::Shader),
        ("vulkan", None, true) => Contract::Vulkan { declared: declared(words)? },
        _ => bail!(unknown()),
    })
}

/// As Vulkan names them, such as `shaderDenormPreserveFloat32`, or as `doctor` does: `DenormPreserve 32/64`.
fn declared<'w>(words: impl Iterator<Item = &'w str>) -> Result<Declared> {
    let (mut words, mut declared) = (words.peekable(), Declared::empty());
    while let Some(name) = words.next() {
        let spellings =
            match words.next_if(|word| word.starts_with(|first: char| first.is_ascii_digit())) {
                Some(widths) => {
                    widths.split('/').map(|width| format!("{name}Float{width}")).collect_vec()
                }
                None => vec![name.to_owned()],
            };
        for spelling in spellings {
            let known = Declared::from_property(&spelling)
                .or_else(|| Declared::from_property(&format!("shader{spelling}")));
            declared |= known.ok_or_else(|| {
                anyhow!("{spelling} is no float-control property, as shaderDenormPreserveFloat32 and `DenormPreserve 32` are")
            })?;
        }
    }
    Ok(declared)
}
