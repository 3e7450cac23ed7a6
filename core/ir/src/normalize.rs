//! The normal form, in which two spellings of one program compare equal.

use foldhash::HashMap;

use crate::{Def, Literal, Op, Program, Value, ValueId};

/// The program, and the new name of each value that is left.
pub(crate) fn normalize(draft: Program) -> (Program, Vec<Option<ValueId>>) {
    let mut placer = Placer {
        draft: &draft.values,
        values: Vec::with_capacity(draft.values.len()),
        renamed: vec![None; draft.values.len()],
        constants: HashMap::default(),
    };
    let mut terminators = Vec::with_capacity(draft.terminators.len());
    for index in live_in_order(&draft) {
        let mut value = draft.values[index].clone();
        match &mut value.def {
            Def::Inst(inst) => {
                // A phi depends on the branches before it, so their constants must come first.
                for end in &draft.terminators[terminators.len()..inst.block.index()] {
                    terminators.push(end.map_operand(|id| placer.rename(id)));
                }
                inst.args.iter_mut().for_each(|arg| *arg = placer.rename(*arg));
            }
            // Tools add and drop `noundef` freely. Whoever passes poison asks the function's text for it.
            Def::Param(promise) => promise.defined &= promise.restricts(),
            Def::Const(_) => {}
        }
        placer.renamed[index] = Some(ValueId(placer.values.len() as u32));
        placer.values.push(value);
    }
    for end in &draft.terminators[terminators.len()..] {
        terminators.push(end.map_operand(|id| placer.rename(id)));
    }
    let Placer { values, renamed, .. } = placer;
    (Program { values, terminators, ..draft }, renamed)
}

/// The arguments, then the instructions that matter, block by block and phis first.
fn live_in_order(draft: &Program) -> impl Iterator<Item = usize> + use<> {
    let mut live = vec![false; draft.values.len()];
    for value in draft.terminators.iter().filter_map(|end| end.operand()) {
        live[value.index()] = true;
    }
    let mut order = Vec::with_capacity(draft.values.len());
    for (index, value) in draft.values.iter().enumerate().rev() {
        match &value.def {
            Def::Param(_) => order.push((None, index)),
            Def::Inst(inst) if live[index] || inst.op.can_trap() => {
                inst.args.iter().for_each(|arg| live[arg.index()] = true);
                order.push((Some((inst.block, inst.op != Op::Phi)), index));
            }
            Def::Inst(_) | Def::Const(_) => {}
        }
    }
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index)
}

struct Placer<'d> {
    draft: &'d [Value],
    values: Vec<Value>,
    renamed: Vec<Option<ValueId>>,
    constants: HashMap<&'d Literal, ValueId>,
}

impl Placer<'_> {
    /// A constant is placed where it is first used.
    fn rename(&mut self, id: ValueId) -> ValueId {
        let value = &self.draft[id.index()];
        if let Def::Const(literal) = &value.def {
            let placed = self.constants.entry(literal).or_insert_with(|| {
                self.values.push(value.clone());
                ValueId(self.values.len() as u32 - 1)
            });
            self.renamed[id.index()] = Some(*placed);
        }
        self.renamed[id.index()].expect("validation puts a value before its uses")
    }
}
