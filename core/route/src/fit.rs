//! Whether each step of a route can read what the one before it writes. That takes no tools to tell.

use canonball_formats::Format;
use canonball_ir::Dialect;

use crate::{Api, Executor, Route, Step, Tool};

/// A step that cannot read what it is given.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misfit(String);

/// A format, and the dialect of what is in it or of what that was made of.
type Language = (Format, Dialect);

const SHADER: Language = (Format::Spirv, Dialect::Shader);
const KERNEL: Language = (Format::Spirv, Dialect::Kernel);
const PTX: Language = (Format::Ptx, Dialect::Ptx);
const LLVM: Language = (Format::LlvmIr, Dialect::Llvm);

/// What `llc` writes for that triple.
pub fn format_for(triple: &str) -> Format {
    let targets = [("spirv", Format::Spirv), ("nvptx", Format::Ptx), ("amdgcn", Format::Amdgpu)];
    let target = targets.into_iter().find(|(name, _)| triple.starts_with(name));
    target.map_or(Format::Object, |(_, format)| format)
}

impl Step {
    /// The usual one first. A declared stage says in `canonball.toml` what it takes.
    fn formats(&self) -> Option<Vec<Format>> {
        use Format::{Amdgpu, Glsl, LlvmIr, Object, Ptx, Spirv};
        Some(match self.tool {
            Tool::Other(_) => return None,
            Tool::Glslang => vec![Glsl],
            Tool::Executor(Executor::Model) => vec![LlvmIr, Spirv, Ptx, Amdgpu],
            Tool::Executor(Executor::Cpu) => vec![LlvmIr, Object],
            Tool::Executor(Executor::Driver(api)) => api.row().formats.to_vec(),
            _ => vec![Format::of(self.reads()[0])],
        })
    }

    /// Fails unless a built-in step can read that.
    pub fn expect(&self, given: Format, dialect: Dialect) -> Result<(), Misfit> {
        let Some(readable) = self.formats() else { return Ok(()) };
        self.expect_one_of(&readable, given)?;
        let only = match (&self.tool, self.reads()) {
            (Tool::Executor(executor), _) => executor.api().map(Api::dialect),
            (_, &[only]) => Some(only),
            _ => None,
        };
        match only.filter(|&only| given == Format::Spirv && only != dialect) {
            None => Ok(()),
            Some(Dialect::Shader) => Err(Misfit(format!(
                "{self} reads shaders (SPIR-V for Vulkan), but is given a kernel (SPIR-V for OpenCL); only emit makes a shader of LLVM IR"
            ))),
            Some(_) => Err(Misfit(format!(
                "{self} reads kernels (SPIR-V for OpenCL), but is given a shader (SPIR-V for Vulkan); end the route with model or vulkan there"
            ))),
        }
    }

    pub fn expect_one_of(&self, readable: &[Format], given: Format) -> Result<(), Misfit> {
        let remedy = match (given, readable[0]) {
            _ if readable.contains(&given) => return Ok(()),
            (Format::Object, _) => "end the route with cpu there",
            (Format::Amdgpu, _) => "end the route with model there",
            (Format::Cubin, _) => "end the route with cuda there",
            (Format::Glsl, _) => "put glslang before it",
            (_, Format::Glsl) => "put spirv-cross before it",
            (Format::LlvmIr, Format::Spirv) => "put emit or llvm-spirv before it",
            (Format::LlvmIr, _) => "put emit or llc(-mtriple=nvptx64) before it",
            (Format::Spirv, Format::LlvmIr) => "put llvm-spirv(-r) before it",
            (Format::Ptx, _) => "end the route with model or cuda there",
            _ => "end the route with model, vulkan or opencl there",
        };
        Err(Misfit(format!("{self} reads {}, but is given {given}; {remedy}", readable[0])))
    }

    /// All that a stage may make of a generated program. A declared one may make anything, and has none.
    fn outputs(&self, given: Vec<Language>, executor: Executor) -> Vec<Language> {
        match self.tool {
            Tool::Lower | Tool::Opt | Tool::Link | Tool::SpirvOpt => given,
            Tool::LlvmSpirv => vec![if given == [LLVM] { KERNEL } else { LLVM }],
            Tool::Emit => vec![SHADER, KERNEL, PTX],
            Tool::SpirvCross => vec![(Format::Glsl, Dialect::Shader)],
            Tool::Glslang | Tool::Naga => vec![SHADER],
            Tool::Ptxas => vec![(Format::Cubin, Dialect::Ptx)],
            Tool::Radv => vec![(Format::Amdgpu, Dialect::Shader)],
            Tool::Llc => {
                let triple = self.triple().or(executor.api().and_then(|api| api.row().triple));
                vec![match triple.map_or(Format::Object, format_for) {
                    Format::Spirv => KERNEL,
                    format => (format, Dialect::Llvm),
                }]
            }
            Tool::Other(_) | Tool::Executor(_) => Vec::new(),
        }
    }
}

impl Route {
    /// Fails if no machine could run it on generated programs.
    pub fn check_fit(&self) -> Result<(), Misfit> {
        let anything = || vec![LLVM, SHADER, KERNEL, PTX, (Format::Glsl, Dialect::Shader)];
        let mut given = vec![LLVM, SHADER, KERNEL, PTX];
        for step in self.steps() {
            // `emit` is implied before a driver.
            if given == [LLVM] && step.tool.is_driver() {
                given = anything();
            }
            let fits = |&(format, dialect): &Language| step.expect(format, dialect);
            let first = given.first().map_or(Ok(()), fits);
            given.retain(|language| fits(language).is_ok());
            if given.is_empty() {
                first?;
                given = anything();
                given.retain(|language| fits(language).is_ok());
            }
            given = step.outputs(given, self.executor());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_steps_that_can_never_follow_each_other_are_refused() {
        let misfit = |text: &str| text.parse::<Route>().unwrap().check_fit().err().map(|it| it.0);
        for route in [
            "cuda",
            "opt | radv | model",
            "llc | opencl",
            "llc | ptxas | cuda",
            "emit | spirv-opt | llvm-spirv(-r) | cpu",
            "mine | glslang | vulkan",
            "mine | llvm-spirv | opencl",
        ] {
            assert_eq!(misfit(route), None, "{route}");
        }
        for (route, cause) in [
            ("spirv-opt(-O) | cpu", "cpu reads LLVM IR, but is given SPIR-V"),
            ("emit | cpu", "cpu reads LLVM IR"),
            ("llvm-spirv | spirv-opt | vulkan", "is given a kernel"),
            ("llc(-mtriple=nvptx64) | cpu", "is given PTX"),
            ("mine | llc | model", "is given machine code"),
            ("glslang | vulkan", "put spirv-cross before it"),
        ] {
            assert!(misfit(route).is_some_and(|said| said.contains(cause)), "{route}");
        }
    }
}
