//! `reproduce.sh`. It exits with 0 only if it has shown the result to be right.

use askama::Template;
use canonball_findings::{Ending, Invocation, Rejection, Symptom};
use canonball_formats::{
    Artifact, Format, kernel_in,
    llvm::{Syntax, guest::Processor},
};
use canonball_ir::Dialect;
use canonball_oracle::Outcome;
use canonball_route::{Api, Binary, Executor};

use super::{
    evaluation::{Evaluation, Fold, judged},
    file::ReproducerFile,
    host,
    materials::Materials,
    native::Native,
    portable::{SYNTAX_PROBE, on_any_release, respelling},
    shell::{RADV_BUILD, here_document, shell_lines, shell_words},
    tools::Tools,
};

const KERNEL_FILE: &str = "kernel.ptx";
/// It starts the name of a copy of a file that the script also writes afresh.
const RECORDED: &str = "recorded-";
const NOTHING_TO_RUN: Rejection = Rejection::Malformed("the last stage has no command to run");

#[derive(Template)]
#[template(path = "reproduce.sh", escape = "none")]
struct Text<'a> {
    script: &'a Script,
    /// The commands that put its files into the working folder.
    copies: Vec<String>,
}

pub(super) struct Script {
    title: String,
    searches: Vec<String>,
    /// The programs for `sed` that give modes the old spelling, and the new one.
    respellings: Option<[String; 2]>,
    /// What the first command reads, and then whatever else is needed.
    files: Vec<ReproducerFile>,
    commands: Vec<String>,
    check: Check,
}

enum Check {
    /// Link the object with the harness, and run it.
    Run {
        object: String,
        guest: Option<Processor>,
        listing: String,
        dies: bool,
    },
    /// The command runs the module on a device, and judges the result.
    Device {
        command: String,
    },
    Output(Output),
    Fails {
        command: String,
        /// The arguments of a `ulimit` that it must pass.
        limit: Option<String>,
        /// Words of its message, for a tool that fails with no signal.
        words: Option<String>,
    },
    Hangs {
        command: String,
    },
}

/// The last tool's output, which the route did not run.
struct Output {
    file: String,
    format: Format,
    /// What the tools were given, if that is right and of the same format.
    source: Option<String>,
    /// The word for `opt`, if that wrote it.
    opt: Option<String>,
    /// The code of other versions, each as a word of the shell, and whether it is right.
    judged: Vec<(String, bool)>,
    evaluation: Option<Evaluation>,
}

impl Script {
    pub(super) fn new(materials: &Materials) -> Result<Self, Rejection> {
        let steps = materials.steps_to_run();
        let (name, start) = materials.named(steps.start).ok_or(NOTHING_TO_RUN)?;
        let modules = (steps.start..=steps.end).filter_map(|step| match materials.given(step)? {
            Artifact::LlvmIr(text) => Some(text.as_str()),
            _ => None,
        });
        let [old, new] =
            [Syntax::Before23, Syntax::From23].map(|syntax| respelling(modules.clone(), syntax));
        let mut builder = Builder {
            materials,
            tools: Tools::default(),
            has_modes: old.is_some(),
            files: vec![ReproducerFile::new(name, start.bytes())],
            commands: Vec::new(),
        };
        steps.for_each(|step| builder.add_step(step));
        let check = builder.check()?;
        Ok(Self {
            title: materials.finding.title.replace('`', ""),
            searches: builder.tools.searches(),
            respellings: old.zip(new).map(Into::into),
            files: builder.files,
            commands: builder.commands,
            check,
        })
    }

    /// The script, and the files that must be beside it.
    pub(super) fn into_files(self) -> impl Iterator<Item = ReproducerFile> {
        let copy = |ReproducerFile { name, .. }: &ReproducerFile| {
            format!("cp \"$here/{}\" {name} || exit 125", name.trim_start_matches(RECORDED))
        };
        let text =
            Text { script: &self, copies: self.files.iter().map(copy).collect() }.to_string();
        let script = ReproducerFile::script(text);
        self.files.into_iter().filter(|file| !file.name.starts_with(RECORDED)).chain([script])
    }

    /// With its files inside it.
    pub(super) fn whole(&self) -> String {
        Text { script: self, copies: self.files.iter().map(here_document).collect() }.to_string()
    }
}

struct Builder<'m> {
    materials: &'m Materials<'m>,
    tools: Tools,
    has_modes: bool,
    files: Vec<ReproducerFile>,
    commands: Vec<String>,
}

impl Builder<'_> {
    fn add_step(&mut self, step: usize) {
        let materials = self.materials;
        let commands = &materials.case.stages[step].commands;
        if let Some(text) = materials.respelled(step) {
            let given = &commands[0].input;
            self.commands.push(format!(
                "# The next tool has another syntax, and only the recorded text is here in that.\n\
                 if cmp -s {given} {RECORDED}{given}; then cp respelled-{given} {given}; fi"
            ));
            let recorded = materials.given(step).map(Artifact::bytes).unwrap_or_default();
            self.files.push(ReproducerFile::new(format!("{RECORDED}{given}"), recorded));
            self.files.push(ReproducerFile::new(format!("respelled-{given}"), text));
        }
        commands.iter().for_each(|run| self.add_run(run));
        let is_new = materials.given(step).map(Artifact::format) != Some(Format::Ptx);
        if let Some((file, output)) = materials.named(step + 1)
            && let Some(kernel) = output.text().and_then(kernel_in).filter(|_| is_new)
        {
            self.commands.push(format!("cat {KERNEL_FILE} >>{file}"));
            self.files.push(ReproducerFile::new(KERNEL_FILE, kernel));
        }
    }

    fn add_run(&mut self, run: &Invocation) {
        if run.tool == Binary::Radv {
            self.files.push(host::for_radv());
            self.commands.push(host::insisting_on(&run.version));
            self.commands.push(RADV_BUILD.into());
            return self.commands.extend(shell_lines(run, "./radv"));
        }
        let tool = self.tools.word_for(run);
        let parses_ir = matches!(run.tool, Binary::Opt | Binary::Llc | Binary::LlvmAs);
        if self.has_modes && parses_ir && run.input.ends_with(".ll") {
            if self.materials.case.wording.is_verbatim() && run.input == self.files[0].name {
                self.add_other_syntax(&tool, &run.input);
            }
            self.commands.push(format!("respell {tool} {}", run.input));
        }
        let mut lines = shell_lines(run, &tool);
        let portable = on_any_release(run);
        if portable != *run && self.materials.finding.witness.is_some() {
            let fallback = shell_lines(&portable, &tool).pop().unwrap_or_default();
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| *line += &format!(" 2>/dev/null ||\n    {fallback}"));
        }
        self.commands.extend(lines);
    }

    /// A user's own text can spell a mode in ways that the script's `respell` does not know.
    fn add_other_syntax(&mut self, tool: &str, source: &str) {
        let text = String::from_utf8_lossy(&self.files[0].contents).into_owned();
        for (syntax, negation) in [(Syntax::From23, ""), (Syntax::Before23, "! ")] {
            let Some(respelled) = syntax.respell(&text) else { continue };
            let copy = format!("for-{}-{source}", syntax.release());
            self.commands.push(format!(
                "if {negation}{SYNTAX_PROBE} | {tool} -o /dev/null 2>/dev/null; then cp {copy} {source}; fi"
            ));
            self.files.push(ReproducerFile::new(copy, respelled));
        }
    }

    fn check(&mut self) -> Result<Check, Rejection> {
        let Materials { case, evidence, .. } = self.materials;
        let (steps, symptom) = (self.materials.steps_to_run(), &evidence.divergence.symptom);
        let Some((file, output)) = self.materials.named(steps.end) else {
            return Ok(failure(symptom, self.commands.pop().ok_or(NOTHING_TO_RUN)?));
        };
        let last_run = case.stages[steps.clone()].last().and_then(|stage| stage.commands.last());
        let executor =
            if steps.end == case.stages.len() { case.route.executor() } else { Executor::Model };
        Ok(match (executor, symptom) {
            (Executor::Driver(api), _) => self.run_on_device(api, &file, output),
            (Executor::Cpu, Symptom::WrongBits { .. }) => {
                self.run_natively(file, last_run.ok_or(NOTHING_TO_RUN)?)
            }
            (Executor::Model, _) => self.examine(file, output, last_run.ok_or(NOTHING_TO_RUN)?),
            (Executor::Cpu, _) => return Err(NOTHING_TO_RUN),
        })
    }

    fn run_on_device(&mut self, api: Api, file: &str, module: &Artifact) -> Check {
        let (host, build) = host::write(self.materials, api, module);
        let step = self.materials.case.route.last_step();
        self.files.push(host);
        // A driver does not add the chip in brackets, and may add its versions in the parentheses.
        let name = step.device().and_then(|kind| kind.split(" [").next()).unwrap_or_default();
        self.commands
            .extend([build, format!("device={}", shell_words([name.trim_end_matches(')')]))]);
        // A driver that tells no version is recorded as 0.
        let version = step.version.as_deref().filter(|&version| version != "0");
        self.commands.extend(version.map(host::insisting_on));
        let environment = step.environment();
        let start = (!environment.is_empty()).then_some("env").into_iter();
        let start =
            shell_words(start.chain(environment.iter().map(String::as_str)).chain(["./host"]));
        let command = format!("{start} \"${{DEVICE-$device}}\" {file}");
        match &self.materials.evidence.divergence.symptom {
            Symptom::WrongBits { .. } => Check::Device { command },
            symptom => failure(symptom, command),
        }
    }

    fn run_natively(&mut self, object: String, llc: &Invocation) -> Check {
        let Native { files, guest } = Native::new(self.materials, llc);
        let (tool, listing) = (self.tools.word_for(llc), "code.s".to_owned());
        self.commands.extend(shell_lines(&llc.writing_assembly().on(&llc.input, &listing), &tool));
        for name in files.iter().filter_map(|file| file.name.strip_suffix(".ll")) {
            self.commands
                .extend(shell_lines(&llc.on(&format!("{name}.ll"), &format!("{name}.o")), &tool));
        }
        self.files.extend(files);
        let wrong = self.materials.case.diagnosis.wrong_bits();
        let dies = wrong.is_some_and(|wrong| wrong.observed == Outcome::UndefinedBehaviour);
        Check::Run { object, guest, listing, dies }
    }

    fn examine(&mut self, file: String, output: &Artifact, last_run: &Invocation) -> Check {
        let case = &self.materials.case;
        let (steps, format) = (self.materials.steps_to_run(), output.format());
        self.files.push(ReproducerFile::new(format!("{RECORDED}{file}"), output.bytes()));
        let start = self
            .materials
            .named(steps.start)
            .filter(|_| steps.start <= case.diagnosis.culprit.step);
        let source = start.filter(|(_, given)| given.format() == format).map(|(name, _)| name);
        let opt = (last_run.tool == Binary::Opt).then(|| self.tools.word_for(last_run));
        let is_shader = output.open().is_ok_and(|module| module.dialect() == Dialect::Shader);
        let evaluation = match (&source, &opt) {
            (Some(_), Some(opt)) => Fold::new(self.materials, opt.clone()).map(Evaluation::Fold),
            (Some(_), None) if is_shader && !self.materials.case.wording.is_verbatim() => {
                let (host, build) = host::write(
                    self.materials,
                    Api::Vulkan,
                    self.materials.given(steps.start).unwrap_or(output),
                );
                self.files.push(host);
                Some(Evaluation::Vulkan { build })
            }
            _ => None,
        };
        let is_blamed =
            case.diagnosis.blamed_steps().last().is_some_and(|last| last + 1 == steps.end);
        let judged = judged(case.follow_up.written.iter().filter(|_| is_blamed), output);
        Check::Output(Output { file, format, source, opt, judged, evaluation })
    }
}

fn failure(symptom: &Symptom, command: String) -> Check {
    let Symptom::Crash { message, ending, .. } = symptom else { return Check::Hangs { command } };
    let limit = match *ending {
        Ending::Death | Ending::Diagnostic => None,
        Ending::Output(mebibytes) => Some(format!("-f {}", u64::from(mebibytes) << 11)),
        Ending::Memory(mebibytes) => Some(format!("-d {}", u64::from(mebibytes) << 10)),
    };
    // Numbers and paths differ from build to build.
    let phrases = message.split(|c: char| c.is_ascii_digit() || "/…".contains(c));
    let words = phrases.map(str::trim).max_by_key(|phrase| phrase.len());
    Check::Fails {
        command,
        limit,
        words: words.filter(|words| words.len() >= 8).map(|words| shell_words([words])),
    }
}
