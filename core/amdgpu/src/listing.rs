//! A file of assembly: the functions that `llc` wrote, or the shaders that RADV compiled.

use std::{fmt, sync::Arc};

use canonball_formats::Cells;
use canonball_ir::{Environment, Program, Type};
use foldhash::HashMap;

use crate::{
    chip::Generation,
    code::{Code, Unmodelled},
    launch::Launch,
};

/// What starts each part of a listing of shaders.
const HEADING: &str = ";; ";

/// How a shader is given its inputs. RADV computes on uniform ones with scalar instructions where it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum ShaderInputs {
    PerInvocation,
    Uniform,
}

/// One compilation of a shader. A listing of shaders is these, as they are displayed, one after another.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    /// As Mesa names the chip.
    pub family: &'a str,
    pub inputs: ShaderInputs,
    /// Mesa's own IR, as its back end is given it. It may be left out.
    pub nir: &'a str,
    pub assembly: &'a str,
}

impl fmt::Display for Shader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { family, inputs, nir, assembly } = self;
        write!(
            f,
            "{HEADING}NIR for {family}, with {inputs} inputs\n{nir}\n{HEADING}Assembly\n{assembly}\n"
        )
    }
}

impl<'a> Shader<'a> {
    fn read(nir: &'a str, assembly: &'a str) -> Option<Self> {
        let (title, nir) = nir.strip_prefix("NIR for ")?.split_once('\n')?;
        let (family, inputs) = title.strip_suffix(" inputs")?.split_once(", with ")?;
        let inputs =
            if inputs == "uniform" { ShaderInputs::Uniform } else { ShaderInputs::PerInvocation };
        Some(Self { family, inputs, nir, assembly: assembly.strip_prefix("Assembly\n")? })
    }

    pub fn decode(&self) -> Result<DecodedShader, Unmodelled> {
        // Without a disassembler for the chip, the driver prints an excuse and its own IR.
        if !self.assembly.starts_with("BB0:") {
            return Err(Unmodelled::new("a chip that the driver cannot disassemble for"));
        }
        let code = self.assembly.split("/* constant data */").next().unwrap_or_default();
        Ok(DecodedShader(Code::read(code, generation(self.family)?)?.into()))
    }
}

pub struct DecodedShader(Arc<Code>);

impl DecodedShader {
    /// For the program at `position` of a module with these `modes` and `cells`.
    pub fn launch(
        &self,
        modes: Environment,
        cells: Cells,
        position: usize,
        result: Type,
    ) -> Launch {
        Launch::of_shader(self.0.clone(), modes, cells, position, result)
    }
}

fn generation(chip: &str) -> Result<&'static Generation, Unmodelled> {
    Generation::of(chip).ok_or_else(|| Unmodelled::new(format!("code for {chip:.20}")))
}

/// Some code as a report shows it.
pub struct Shown<'a> {
    /// Without directives and comments.
    pub assembly: String,
    /// The MODE register that it starts with.
    pub mode: u32,
    /// If it is a shader.
    pub shader: Option<Shader<'a>>,
}

pub enum Listing<'a> {
    Functions {
        chip: &'a str,
        bodies: HashMap<&'a str, &'a str>,
    },
    /// Each program has one for each kind of inputs, in the programs' order.
    Shaders(Vec<Shader<'a>>),
}

impl<'a> Listing<'a> {
    pub fn read(text: &'a str) -> Self {
        if let Some(parts) = text.strip_prefix(HEADING) {
            let parts: Vec<_> = parts.split("\n;; ").collect();
            let shaders =
                parts.as_chunks().0.iter().map_while(|[nir, assembly]| Shader::read(nir, assembly));
            return Self::Shaders(shaders.collect());
        }
        // The target is named first for some systems, and last for others.
        let target =
            [".amdgcn_target ", ".amd_amdgpu_isa "].iter().find_map(|start| text.split_once(start));
        let target = target.and_then(|(_, rest)| rest.lines().next());
        let chip =
            target.and_then(|target| target[target.find("gfx")?..].split(['"', ':', '+']).next());
        let function = |text: &'a str| {
            let (name, rest) = text.split_once(",@function\n")?;
            Some((name.trim_matches('"'), rest.split_once(".Lfunc_end")?.0))
        };
        Self::Functions {
            chip: chip.unwrap_or("no known chip"),
            bodies: text.split("\t.type\t").filter_map(function).collect(),
        }
    }

    /// For a listing of the one program `name`, whose `launch` has that `number`.
    pub fn shown(&self, name: &str, number: usize, launch: &Launch) -> Option<Shown<'a>> {
        let (body, shader) = match self {
            Self::Functions { bodies, .. } => (*bodies.get(name)?, None),
            Self::Shaders(all) => (all.get(number)?.assembly, Some(all[number])),
        };
        let code = body.lines().map(|line| line.split(';').next().unwrap_or(line).trim_end());
        let assembly = code
            .filter(|line| !line.is_empty() && !line.starts_with("\t."))
            .flat_map(|line| [line, "\n"]);
        Some(Shown { assembly: assembly.collect(), mode: launch.mode.0, shader })
    }

    /// How many vector instructions the function has. A shader's would include those that fetch its inputs.
    pub fn vector_instructions(&self, name: &str) -> Option<usize> {
        let Self::Functions { bodies, .. } = self else { return None };
        Some(bodies.get(name)?.matches("\n\tv_").count())
    }

    /// The ways to run what was compiled of `program`, which is called `name` and is at that `position`.
    pub fn launches(
        &self,
        name: &str,
        position: usize,
        program: &Program,
    ) -> Result<Vec<Launch>, Unmodelled> {
        let missing = || Unmodelled::new("a missing function");
        match self {
            Self::Functions { chip, bodies } => {
                let code = Code::read(bodies.get(name).ok_or_else(missing)?, generation(chip)?)?;
                Launch::of_function(code, program)
            }
            Self::Shaders(all) => {
                let (modes, cells) = (program.environment(), Cells::of([program]));
                let launch = |shader: &Shader| {
                    Ok(shader.decode()?.launch(modes, cells, 0, program.result_type()))
                };
                all.chunks(2).nth(position).ok_or_else(missing)?.iter().map(launch).collect()
            }
        }
    }
}
