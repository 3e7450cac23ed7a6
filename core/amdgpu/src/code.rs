//! The body of a function or a shader, decoded.

use crate::{
    chip::Generation,
    decode,
    encoding::Encoding,
    instruction::{EXEC, Instruction, Kind, Origin, Parts, Register, SCC, Source, VCC, VGPRS},
    syntax::Line,
    transfers,
};

const MAX_INSTRUCTIONS: usize = 1 << 16;

/// By the starts of their names: waits, hints and the loads of descriptors. A sequential model with one
/// memory needs none of them.
const IGNORED: [&str; 10] = [
    "s_load_",
    "s_wait",
    "s_nop",
    "v_nop",
    "s_delay_alu",
    "s_clause",
    "s_code_end",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_sendmsg",
];

/// What the model met, and does not understand. It has few particulars, so that equal causes can be
/// counted together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read {0} in the assembly")]
pub struct Unmodelled(pub(crate) String);

impl Unmodelled {
    pub(crate) fn new(construct: impl Into<String>) -> Self {
        Self(construct.into())
    }
}

pub(crate) struct Code {
    pub(crate) chip: &'static Generation,
    pub(crate) instructions: Vec<Instruction>,
    /// One past the highest that it can touch.
    pub(crate) registers: Register,
}

impl Code {
    pub(crate) fn read(body: &str, chip: &'static Generation) -> Result<Self, Unmodelled> {
        let (mut instructions, mut labels, mut branches) = (Vec::new(), Vec::new(), Vec::new());
        for line in lines(body) {
            let (text, comment) = line.split_once(';').unwrap_or((line, ""));
            let text = text.trim();
            if let Some(label) = text.strip_suffix(':') {
                labels.push((label, instructions.len()));
                continue;
            }
            let is_directive = text.starts_with('.') && !is_data(text);
            if text.is_empty()
                || is_directive
                || IGNORED.iter().any(|start| text.starts_with(start))
            {
                continue;
            }
            let encoding = &Encoding::in_comment(comment);

            let mut line = Line::new(text);
            instructions.push(match (line.mnemonic, &line.operands[..]) {
                ("s_endpgm", _) | ("s_setpc_b64", ["s[30:31]"]) => Instruction::End,
                (name, &[label]) if let Some((source, if_zero)) = condition(name) => {
                    branches.push((instructions.len(), label));
                    Instruction::Branch { source, if_zero, target: 0 }
                }
                _ if let Some(text) = encoding.as_half_move().filter(|_| chip.has_true16) => {
                    Instruction::Compute(parts(&mut Line::new(&text), encoding, chip)?)
                }
                _ if let Some((first, second)) = text.split_once("::") => {
                    let [first, second] = [first, second]
                        .map(|half| parts(&mut Line::new(half), &Encoding::default(), chip));
                    Instruction::Compute(first?.into_iter().chain(second?).collect())
                }
                _ => Instruction::Compute(parts(&mut line, encoding, chip)?),
            });
            if instructions.len().max(labels.len()) > MAX_INSTRUCTIONS {
                return Err(Unmodelled::new(format!("more than {MAX_INSTRUCTIONS} instructions")));
            }
        }
        labels.sort_unstable();
        for (at, label) in branches {
            let found = labels.binary_search_by_key(&label, |known| known.0);
            let found = found.map_err(|_| Unmodelled::new("a branch out of the function"))?;
            if let Instruction::Branch { target, .. } = &mut instructions[at] {
                *target = labels[found].1;
            }
        }
        // A wave of 32 may keep a value in the upper word, and its branches then ignore that.
        if body.contains("vcc_hi") && body.contains("s_cbranch_vcc") {
            return Err(Unmodelled::new("a branch on VCC whose width is not known"));
        }
        let registers = instructions.iter().flat_map(touched).fold(VGPRS + 32, Register::max) + 2;
        Ok(Self { chip, instructions, registers })
    }
}

/// RADV prints a run of equal instructions once, and then says how many it left out.
fn lines(body: &str) -> impl Iterator<Item = &str> {
    let mut previous = "";
    body.lines().flat_map(move |line| {
        let repeats = line
            .trim()
            .strip_prefix("(then repeated ")
            .and_then(|rest| rest.strip_suffix(" times)"));
        let repeats = repeats.and_then(|count| count.parse::<u8>().ok());
        previous = if repeats.is_some() { previous } else { line };
        std::iter::repeat_n(previous, repeats.map_or(1, usize::from))
    })
}

/// Whether a directive puts bytes among the instructions.
fn is_data(directive: &str) -> bool {
    [".byte", ".short", ".long", ".quad"].iter().any(|name| directive.starts_with(name))
}

/// What a branch tests, and whether it is taken if that is zero.
fn condition(mnemonic: &str) -> Option<(Source, bool)> {
    let mask = |register| Source::register(register, Kind::unsigned(64));
    Some(match mnemonic {
        "s_branch" => (Source::ZERO, true),
        "s_cbranch_scc0" | "s_cbranch_scc1" => {
            (Source::register(SCC, Kind::FLAG), mnemonic.ends_with('0'))
        }
        "s_cbranch_vccz" | "s_cbranch_vccnz" => (mask(VCC), !mnemonic.ends_with("nz")),
        "s_cbranch_execz" | "s_cbranch_execnz" => (mask(EXEC), !mnemonic.ends_with("nz")),
        _ => return None,
    })
}

fn parts(line: &mut Line, encoding: &Encoding, chip: &Generation) -> Result<Parts, Unmodelled> {
    let decoded = transfers::parts(line).or_else(|| decode::parts(line, encoding, chip));
    match (decoded, line.untaken()) {
        (Some(parts), None) => Ok(parts),
        (Some(_), Some(modifier)) => {
            Err(Unmodelled::new(format!("{modifier:.20} on {:.40}", line.mnemonic)))
        }
        (None, _) => Err(Unmodelled::new(match line.mnemonic {
            "s_getpc_b64" | "s_swappc_b64" => "a call or a global".to_owned(),
            "(invalid instruction)" => {
                "an instruction that the driver cannot disassemble".to_owned()
            }
            other => format!("{other:.40}"),
        })),
    }
}

fn touched(instruction: &Instruction) -> impl Iterator<Item = Register> {
    let parts = if let Instruction::Compute(parts) = instruction { &parts[..] } else { &[] };
    parts.iter().flat_map(|part| {
        let read = part.sources.iter().filter_map(|source| match source.origin {
            Origin::Register(register) => Some(register),
            Origin::Constant(_) => None,
        });
        read.chain([part.destination.register]).chain(part.flag.map(|(_, flag)| flag.register))
    })
}
