//! Instructions of any language as patterns, which every release's spelling of them matches.

use std::sync::LazyLock;

use canonball_formats::{Format, llvm::literal_spellings};
use canonball_ir::{Flags, Float, IntPredicate, Relations};
use itertools::Itertools;
use regex::Regex;

/// Of one instruction. Each pair of them makes a pattern.
const MOST_OPTIONAL_WORDS: usize = 8;

/// Some words of an instruction, in their order.
#[derive(Clone)]
pub(super) struct Pattern {
    /// The instruction that it was made from.
    pub(super) line: String,
    suspicion: Suspicion,
    words: Vec<Word>,
}

#[derive(Clone, PartialEq)]
enum Word {
    /// An opcode, a predicate or a callee. Every pattern has these.
    Fixed(String),
    /// As releases before LLVM 23 print it, and as the later ones do.
    Float([String; 2]),
    Integer(String),
    Flag(String),
    /// An argument, a type, or a kind of register. `#` stands for any number.
    Operand(String),
    /// Of a value in IR, which a pass may keep or choose anew.
    Name(String),
}

impl Word {
    /// How likely it is to change while the fault stays.
    const fn fragility(&self) -> usize {
        match self {
            Self::Fixed(_) | Self::Float(_) | Self::Integer(_) => 0,
            Self::Flag(_) => 1,
            Self::Operand(_) => 2,
            Self::Name(_) => 5,
        }
    }
}

/// The likeliest to be at fault first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    FloatingPoint,
    Other,
    /// It moves data or returns, as any right code does too.
    Plumbing,
}

impl Suspicion {
    fn of(opcode: &str, line: &str, format: Format) -> Self {
        static PLUMBING: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                "^([fkv]?mov|fmv|mv$|v?ld|v?st[rp.]|st$|lea|lui|li$|adr|auipc|v?push|v?pop|ret|bx|vmrs|ptrue|\\.)\
                 |^[sv]_(mov|wait|setpc|nop|delay|endpgm|load|read)|^(global|buffer|flat|scratch)_\
                 |^Op(Type|Capab|Ext(ension|InstImport)|Mem|Entry|Const|Var|Func|Label|Return|Load|Store|Access)",
            )
        });
        static STACK_POINTER: LazyLock<Regex> = LazyLock::new(|| regex(r"%rsp$|^\w+ sp,"));
        static FLOATING_POINT: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"^f|^v[^_]|[sp][sdh]$|[._]f\d\d|cvt|^Op(F|ExtInst|Convert)|^(callq?|jmp|bl?|tail)$",
            )
        });
        match format {
            Format::LlvmIr => Self::Other,
            _ if PLUMBING.is_match(opcode) || STACK_POINTER.is_match(line) => Self::Plumbing,
            _ if FLOATING_POINT.is_match(opcode) => Self::FloatingPoint,
            _ => Self::Other,
        }
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// The vaguest first, and of those the likeliest.
pub(super) fn candidates(code: &[Pattern], format: Format) -> impl Iterator<Item = Pattern> {
    let all = code.iter().flat_map(|instruction| instruction.vaguer(format));
    let telling = all.filter(|(_, pattern)| pattern.computes() || pattern.words.len() > 1);
    telling
        .sorted_by_key(|(detail, pattern)| (*detail, pattern.suspicion))
        .map(|(_, pattern)| pattern)
}

impl Pattern {
    pub(super) fn computes(&self) -> bool {
        self.suspicion != Suspicion::Plumbing
    }

    /// Its instruction in the `code`, with the kind of each operand.
    pub(super) fn with_operands(&self, code: &[Self]) -> Option<Self> {
        let mut whole = code.iter().find(|one| one.line == self.line)?.clone();
        whole.words.retain(|word| matches!(word, Word::Fixed(_) | Word::Operand(_)));
        Some(whole)
    }

    fn opcode(&self) -> &str {
        match self.words.first() {
            Some(Word::Fixed(opcode)) => opcode,
            _ => "",
        }
    }

    pub(super) fn is_in(&self, code: &[Self]) -> bool {
        code.iter().any(|instruction| {
            let mut words = instruction.words.iter().skip(1);
            // FileCheck finds an opcode inside a longer one too.
            instruction.opcode().contains(self.opcode())
                && self.words.iter().skip(1).all(|wanted| words.contains(wanted))
        })
    }

    /// The patterns that an instruction matches, each with how detailed it is. A fix of a rewrite of IR
    /// often changes just a constant, so there every pattern has the constants.
    fn vaguer(&self, format: Format) -> Vec<(usize, Self)> {
        let is_constant = |word: &Word| matches!(word, Word::Float(_) | Word::Integer(_));
        let keeping = |is_kept: &dyn Fn(&Word) -> bool| {
            let words =
                self.words.iter().filter(|word| matches!(word, Word::Fixed(_)) || is_kept(word));
            // One release writes `splat` where another repeats the lane.
            Self { words: words.dedup().cloned().collect(), ..self.clone() }
        };
        let bare = (format != Format::LlvmIr).then(|| (0, keeping(&|_| false)));
        let others =
            self.words.iter().filter(|word| word.fragility() > 0).take(MOST_OPTIONAL_WORDS);
        let detailed = (0..=2).flat_map(|count| others.clone().combinations(count)).map(|more| {
            let detail = 1 + more.iter().map(|word| word.fragility()).sum::<usize>();
            (detail, keeping(&|word| is_constant(word) || more.contains(&word)))
        });
        bare.into_iter().chain(detailed).collect()
    }

    /// As FileCheck writes it.
    pub(super) fn for_file_check(&self) -> String {
        let word = |word: &Word| match word {
            Word::Fixed(word) | Word::Flag(word) | Word::Name(word) => word.clone(),
            Word::Float([old, new]) if old == new => format!(" {old}"),
            Word::Float(both) => {
                ["{{", &both.iter().map(|one| escaped(one)).join("|"), "}}"].concat()
            }
            Word::Integer(number) => {
                let space = if number.starts_with(['$', '#']) { "" } else { " " };
                [space, number, "{{$|[^0-9]}}"].concat()
            }
            Word::Operand(word) => word.replace('#', "{{[0-9]+}}"),
        };
        self.words.iter().map(word).join("{{.*}}")
    }
}

/// For POSIX, in which a backslash before an ordinary character means nothing.
fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\.+*?()[{|^$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// `code` is as [`canonball_findings::instructions`] gives it.
pub(super) fn read(code: &str, format: Format) -> Vec<Pattern> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| regex(r"nofpclass\([a-z ]*\)|[-+]s?nan\(0x\w+\)|<\d+ x |[-+#$%@.\w]+"));
    let instruction = |line: &str| {
        let operation = line.split_once(" = ").map_or(line, |(_, operation)| operation);
        let words = WORD.find_iter(operation).map(|word| word.as_str());
        // These come before the opcode: a kind of call in IR, and a predicate in PTX.
        let mut words = words.skip_while(|word| {
            format == Format::LlvmIr && *word == "tail" || word.starts_with(['@', '%'])
        });
        // AMD has two encodings of most instructions.
        let opcode = words.next()?.trim_end_matches("_e32").trim_end_matches("_e64");
        let mut float = None;
        let rest = words.filter_map(|word| match format {
            Format::LlvmIr => ir_word(word, &mut float),
            // Disassemblers agree on nothing but the names of instructions and modes.
            Format::Spirv => {
                word.starts_with(char::is_alphabetic).then(|| Word::Fixed(word.into()))
            }
            _ => assembly_word(word, opcode),
        });
        Some(Pattern {
            line: line.into(),
            suspicion: Suspicion::of(opcode, line, format),
            words: [Word::Fixed(opcode.into())].into_iter().chain(rest).collect(),
        })
    };
    code.lines().filter(|line| !line.ends_with(':')).filter_map(instruction).collect()
}

/// `float` is the last type that was named, if that is a float's.
fn ir_word(word: &str, float: &mut Option<Float>) -> Option<Word> {
    let is_predicate =
        Relations::from_predicate(word).is_some() || word.parse::<IntPredicate>().is_ok();
    let is_integer_type = word.strip_prefix('i').is_some_and(|width| width.parse::<u8>().is_ok());
    if is_integer_type || Float::from_name(word).is_some() {
        *float = Float::from_name(word);
        return Some(Word::Operand(word.into()));
    }
    Some(match word {
        "poison" | "undef" | "zeroinitializer" => Word::Fixed(word.into()),
        _ if is_predicate || word.starts_with('@') => Word::Fixed(word.into()),
        _ if word == "fast"
            || word.starts_with("nofpclass")
            || Flags::from_word(word).is_some() =>
        {
            Word::Flag(word.into())
        }
        "%x" | "%y" | "%z" | "%w" => Word::Operand(word.into()),
        _ if word.starts_with('%') => Word::Name(word.into()),
        _ if let Some(float) = float => Word::Float(literal_spellings(word, *float)?),
        _ => Word::Integer(word.parse::<i64>().ok()?.to_string()),
    })
}

fn assembly_word(word: &str, opcode: &str) -> Option<Word> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"\d+"));
    let is_call = ["call", "callq", "jmp", "b", "bl", "tail"].contains(&opcode);
    Some(match word.trim_start_matches(['$', '#', '-']).chars().next()? {
        '0'..='9' => Word::Integer(word.into()),
        '.' => return None,
        _ if is_call => Word::Fixed(word.split('@').next()?.into()),
        _ => Word::Operand(NUMBER.replace_all(word, "#").into()),
    })
}
