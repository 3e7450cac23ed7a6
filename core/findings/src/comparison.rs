//! One program's results on several devices, each judged.

use canonball_formats::llvm;
use canonball_ir::{Literal, Program};
use canonball_oracle::{Contract, Outcome, Permitted, Standing, Verdict};
use canonball_route::Route;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Divergence, Rejection, Symptom,
    divergence::{read_input, read_program},
    rejection::require,
};

/// Whatever the device, the programs are LLVM IR for a target that promises nothing of NaN payloads.
const SOURCE: Contract = Contract::llvm(Contract::NEWEST_LLVM, true);

/// A program of a comparison round, with its inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Specimen {
    pub program: String,
    pub inputs: Vec<Vec<String>>,
}

/// What one device made of a specimen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeviceResults {
    /// What `emit` wrote for it, and the contract that this is under.
    pub emitted: Option<(String, Contract)>,
    /// That of the specimen itself, on the device's route.
    #[serde(default)]
    pub contract: Option<Contract>,
    /// One for each input.
    pub results: Vec<String>,
}

/// One device's result for one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ruled {
    pub bits: String,
    #[schema(value_type = String)]
    pub verdict: Verdict,
    /// The freedoms that it takes.
    pub freedoms: Vec<String>,
}

impl Specimen {
    pub const MAX_INPUTS: usize = 64;

    pub fn new(program: &Program, inputs: impl Iterator<Item = Vec<Literal>>) -> Self {
        let bits = |input: Vec<Literal>| input.iter().map(Literal::to_string).collect();
        Self { program: llvm::write_program(program), inputs: inputs.map(bits).collect() }
    }

    pub fn read(&self) -> Result<(Program, Vec<Vec<Literal>>), Rejection> {
        require(
            (1..=Self::MAX_INPUTS).contains(&self.inputs.len()),
            "a program has 1 to 64 inputs",
        )?;
        let program = read_program(&self.program)?;
        let inputs = self.inputs.iter().map(|input| read_input(&program, input)).try_collect()?;
        Ok((program, inputs))
    }

    /// What LLVM IR permits of any device.
    pub fn permitted(program: &Program, input: &[Literal]) -> Permitted {
        Permitted::of(program, SOURCE, input)
    }

    /// A forbidden result, as a campaign on the device's `route` would report it.
    pub fn divergence(
        program: &Program,
        input: &[Literal],
        ruled: &Ruled,
        route: &Route,
        contract: Option<Contract>,
    ) -> Divergence {
        let symptom = Symptom::WrongBits { observed: ruled.bits.clone() };
        Divergence::new(route, contract.unwrap_or(SOURCE), program, input, symptom)
    }

    /// A device answers to what `emit` wrote, which may permit more than the source.
    pub fn judge(&self, given: &DeviceResults) -> Result<Vec<Ruled>, Rejection> {
        let (program, inputs) = self.read()?;
        require(given.results.len() == inputs.len(), "there is one result for each input")?;
        let emitted = given
            .emitted
            .as_ref()
            .map(|(text, contract)| read_program(text).map(|read| (read, *contract)));
        let emitted = emitted.transpose()?;
        let types = |program: &Program| {
            program
                .params()
                .iter()
                .map(|param| param.ty)
                .chain([program.result_type()])
                .collect_vec()
        };
        require(
            emitted.iter().all(|(emitted, _)| types(emitted) == types(&program)),
            "the emitted program has other types",
        )?;
        let rule = |(input, bits): (&Vec<Literal>, &String)| {
            let observed = Outcome::parse(bits, program.result_type())?;
            let mut ruling = Self::permitted(&program, input).judge(&observed);
            if let Some((emitted, contract)) =
                emitted.as_ref().filter(|_| ruling.standing >= Standing::Disputed)
            {
                ruling = Permitted::of(emitted, *contract, input).judge(&observed);
                ruling.standing = ruling.standing.max(Standing::Legal);
            }
            Ok(Ruled {
                bits: observed.to_string(),
                verdict: Verdict::of(ruling.standing).unwrap_or(Verdict::Miscompile),
                freedoms: ruling.freedoms.iter().map(|freedom| freedom.to_string()).collect(),
            })
        };
        inputs.iter().zip(&given.results).map(rule).collect()
    }
}

/// The row and the text of the `portability` table for a legal result. Only a program of one
/// instruction tells which operation took the freedoms.
pub fn portability_entry(
    program: &Program,
    input: &[Literal],
    bits: &str,
    freedoms: &[String],
) -> Option<(String, String)> {
    let (_, inst) = program.insts().exactly_one().ok()?;
    if input.is_empty() || freedoms.is_empty() || program.result_type().is_vector() {
        return None;
    }
    let class =
        |value: &Literal| Some(value.ty.format()?.classify(value.bits().next()?).describe());
    let unsigned = input
        .iter()
        .filter_map(class)
        .map(|class| class.replace("positive ", "").replace("negative ", ""));
    let classes = unsigned.sorted().dedup().join(" and ");
    Some((
        format!("{} of {}", inst.op.name(), if classes.is_empty() { "integer" } else { &classes }),
        format!(
            "{}: {} on ({}) gives {bits}",
            freedoms.join(", "),
            program.expression(),
            input.iter().join(", ")
        ),
    ))
}
