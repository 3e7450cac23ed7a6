//! Puts a program into a function of LLVM IR that has a loop, memory or calls.

use arbitrary::{Result, Unstructured};
use canonball_formats::llvm::{Form, programs_of, text_of, write_literal};
use canonball_ir::{Float, FunctionText, Literal, Program, Scalar, Type};

use super::Setting;

const COUNT: Type = Type::int(32);

/// The lines around the program's own, in their order.
#[derive(Default)]
struct Frame {
    params: Vec<String>,
    phis: Vec<String>,
    before: Vec<String>,
    after: Vec<String>,
    declarations: Vec<String>,
}

/// The program of one of the function's results. `None` if the function cannot be read.
pub(super) fn around(
    program: &Program,
    setting: Setting,
    u: &mut Unstructured,
) -> Result<Option<Program>> {
    let body = Some(program).filter(|program| Form::Function.expresses(program)).and_then(text_of);
    let Some(FunctionText { params, mut lines, declarations, .. }) = body else { return Ok(None) };
    let ty = program.result_type();
    let Some(value) =
        lines.pop().and_then(|last| Some(last.strip_prefix(&format!("ret {ty} "))?.to_owned()))
    else {
        return Ok(None);
    };
    let (mut frame, is_loop) =
        (Frame { declarations, ..Frame::default() }, setting == Setting::Loop);
    let mut counter = None;
    for (index, (own, param)) in program.param_types().zip(params).enumerate() {
        let name = format!("%{}", Program::param_name(index));
        match (u.int_in_range(0..=7)?, own.format()) {
            (0..3, _) if own.scalar != Scalar::BOOL => {
                let cell = frame.cell(&name, own, is_loop, u)?;
                frame.before.push(format!("{name} = load {own}, {own}* {cell}"));
            }
            (3 | 4, _) if is_loop && own == ty => {
                frame.params.push(format!("{own} {name}.start"));
                frame.phis.push(format!(
                    "{name} = phi {own} [ {name}.start, %entry ], [ {value}, %latch ]"
                ));
            }
            (5, Some(float)) if is_loop && counter.is_none() && !own.is_vector() => {
                counter = Some(frame.counter(&name, float, u)?)
            }
            (6, Some(_)) if is_loop && !own.is_vector() => {
                frame.before.push(format!("{name} = sitofp {COUNT} %i to {own}"))
            }
            (3, _) if !is_loop => {
                let callee = frame.declare("gen", own, false);
                frame.before.push(format!("{name} = call {own} {callee}()"));
            }
            _ => frame.params.push(param),
        }
    }
    // A further use keeps many folds from firing, and lets others.
    for (id, inst) in program.insts().filter(|_| !is_loop && program.blocks().len() == 1) {
        if !inst.op.can_trap() && u.ratio(1, 3)? {
            let (own, callee) =
                (program.type_of(id), frame.declare("use", program.type_of(id), true));
            frame.after.push(format!("call void {callee}({own} %v{})", id.index()));
        }
    }
    let is_stored = ty.scalar != Scalar::BOOL
        && u.ratio(if is_loop && frame.phis.is_empty() { 3 } else { 1 }, 4)?;
    if is_stored {
        let cell = frame.cell("%out", ty, is_loop, u)?;
        frame.after.push(format!("store {ty} {value}, {ty}* {cell}"));
    }
    let (result, end) = match &counter {
        _ if is_stored => ("void".to_owned(), "ret void".to_owned()),
        Some(_) if u.arbitrary()? => (COUNT.to_string(), format!("ret {COUNT} %i.next")),
        _ => (ty.to_string(), format!("ret {ty} {value}")),
    };
    let lines = match is_loop {
        true => frame.looped(lines, counter, end, u)?,
        false => {
            let (label, rest) = lines
                .split_at(usize::from(lines.first().is_some_and(|first| first.ends_with(':'))));
            [label, &frame.before, rest, &frame.after, &[end]].concat()
        }
    };
    frame.declarations.sort();
    frame.declarations.dedup();
    let text = FunctionText {
        result,
        params: frame.params,
        is_strict: false,
        lines,
        declarations: frame.declarations,
    };
    let mut programs = programs_of(&text, program.environment()).unwrap_or_default();
    Ok(u.choose_index(programs.len()).ok().map(|at| programs.swap_remove(at)))
}

impl Frame {
    /// Adds a pointer argument, and gives the element of it that the body uses.
    fn cell(
        &mut self,
        name: &str,
        ty: Type,
        is_loop: bool,
        u: &mut Unstructured,
    ) -> Result<String> {
        self.params
            .push(format!("{ty}* {}{name}.buffer", if u.ratio(3, 4)? { "noalias " } else { "" }));
        if !is_loop || u.ratio(1, 8)? {
            return Ok(format!("{name}.buffer"));
        }
        self.before.push(format!(
            "{name}.cell = getelementptr inbounds {ty}, {ty}* {name}.buffer, {COUNT} %i"
        ));
        Ok(format!("{name}.cell"))
    }

    fn declare(&mut self, verb: &str, ty: Type, takes_it: bool) -> String {
        let callee = format!("@{verb}_{}x{}", ty.lanes, ty.scalar);
        let (result, param) = if takes_it {
            ("void".into(), ty.to_string())
        } else {
            (ty.to_string(), String::new())
        };
        self.declarations.push(format!("declare {result} {callee}({param})"));
        callee
    }

    /// Makes `name` count in a float, from a small number or from near the end of the exact integers. Gives the
    /// test that keeps the loop going.
    fn counter(&mut self, name: &str, float: Float, u: &mut Unstructured) -> Result<String> {
        let (ty, last_exact) = (Type::float(float), 2f64.powi(float.mantissa_width() as i32 + 1));
        let start =
            u.choose(&[0.0, 0.0, last_exact, -last_exact])? + f64::from(u.int_in_range(-8..=8)?);
        let step = *u.choose(&[1.0, 1.0, 2.0, 3.0, 5.0, 0.5, 0.1, -1.0, -3.0])?;
        let end = start + step * f64::from(u.int_in_range(1..=12)?);
        let predicate = u.choose(if step > 0.0 {
            &["olt", "ole", "ult", "une"]
        } else {
            &["ogt", "oge", "ugt", "one"]
        })?;
        let [start, step, end] = [start, step, end]
            .map(|value| write_literal(&Literal::splat(ty, float.nearest(value))).to_string());
        self.phis.push(format!("{name} = phi {ty} [ {start}, %entry ], [ {name}.next, %latch ]"));
        self.after.push(format!("{name}.next = fadd {ty} {name}, {step}"));
        Ok(format!("fcmp {predicate} {ty} {name}.next, {end}"))
    }

    fn looped(
        &mut self,
        body: Vec<String>,
        test: Option<String>,
        end: String,
        u: &mut Unstructured,
    ) -> Result<Vec<String>> {
        let bound = *u.choose(&["2", "4", "4", "5", "8", "8", "%n"])?;
        self.params.extend((test.is_none() && bound == "%n").then(|| format!("{COUNT} %n")));
        let test = test.unwrap_or_else(|| format!("icmp slt {COUNT} %i.next, {bound}"));
        let first_block = body
            .first()
            .and_then(|line| line.strip_suffix(':'))
            .map(|label| format!("br label %{label}"));
        let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
        Ok([
            lines(&format!("entry:\nbr label %loop\nloop:\n%i = phi {COUNT} [ 0, %entry ], [ %i.next, %latch ]")),
            self.phis.clone(),
            self.before.clone(),
            first_block.into_iter().chain(body).collect(),
            lines("br label %latch\nlatch:"),
            self.after.clone(),
            lines(&format!("%i.next = add nuw nsw {COUNT} %i, 1\n%more = {test}\nbr i1 %more, label %loop, label %exit\nexit:\n{end}")),
        ]
        .concat())
    }
}
