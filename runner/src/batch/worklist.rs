//! Which programs of a batch go through the stages next. A group that fails is split until the
//! failure costs only the programs that cause it.

use canonball_findings::FailureKind;

/// Positions in the batch.
pub(super) struct Group {
    pub(super) members: Vec<usize>,
    /// While a failure is being tracked down, the step that failed. Nothing after it need run.
    pub(super) last_step: Option<usize>,
}

#[derive(Default)]
pub struct Worklist {
    /// The next one last.
    groups: Vec<Group>,
    /// Those that got past a step at which their group had failed. They go again together.
    cleared: Vec<usize>,
    /// The steps at which a whole group has failed.
    searched: Vec<usize>,
    pub(super) left_out: LeftOut,
}

/// The members of a batch that are in none of its sub-batches.
#[derive(Default)]
pub struct LeftOut {
    /// Those that have something that a tool is known to refuse, or that a stage of Canonball's own cannot write.
    pub refused: Vec<usize>,
    /// The number that have something that a tool is known to crash or hang on.
    pub withheld: usize,
    /// The number among which a failure was not tracked down.
    pub abandoned: usize,
}

impl Worklist {
    /// The `groups` are sent in their order.
    pub(super) fn new(groups: Vec<Vec<usize>>) -> Self {
        let groups = groups.into_iter().rev();
        Self {
            groups: groups.map(|members| Group { members, last_step: None }).collect(),
            ..Self::default()
        }
    }

    pub fn retain(&mut self, wanted: impl Fn(usize) -> bool) {
        let lists =
            self.groups.iter_mut().map(|group| &mut group.members).chain([&mut self.cleared]);
        lists.for_each(|members| members.retain(|&member| wanted(member)));
    }

    fn pop(&mut self) -> Option<Group> {
        self.groups.retain(|group| !group.members.is_empty());
        self.groups.pop().or_else(|| {
            let members = std::mem::take(&mut self.cleared);
            (!members.is_empty()).then_some(Group { members, last_step: None })
        })
    }

    /// Like [`pop`](Self::pop), with at `most` so many of those that `go_together`, in their order.
    pub(super) fn pop_some(
        &mut self,
        go_together: impl Fn(usize, usize) -> bool,
        most: usize,
    ) -> Option<Group> {
        let Group { mut members, last_step } = self.pop()?;
        members.sort_unstable();
        let first = members[0];
        let taken =
            members.extract_if(.., |&mut member| go_together(first, member)).take(most).collect();
        self.groups.push(Group { members, last_step });
        Some(Group { members: taken, last_step })
    }

    /// Gives up on the groups in which a failure is still being tracked down.
    pub fn abandon_search(&mut self) {
        let suspects = self.groups.extract_if(.., |group| group.last_step.is_some());
        self.left_out.abandoned += suspects.map(|group| group.members.len()).sum::<usize>();
    }

    pub(super) fn clear(&mut self, members: Vec<usize>) {
        self.cleared.extend(members);
    }

    /// Puts back a group without the members that are `known` to fail.
    pub(super) fn retry_without(&mut self, mut group: Group, known: &[(usize, FailureKind)]) {
        group.members.retain(|member| known.iter().all(|(other, _)| other != member));
        self.groups.push(group);
        for &(member, kind) in known {
            match kind {
                FailureKind::Refusal => self.left_out.refused.push(member),
                FailureKind::Crash | FailureKind::Timeout => self.left_out.withheld += 1,
            }
        }
    }

    /// For a `group` that failed at `step`. The `suspects` among its members go first, each alone. If the parts that get past that step
    /// `rejoin`, the later steps run once for them all.
    pub(super) fn split(&mut self, group: Group, step: usize, suspects: &[usize], rejoin: bool) {
        // If those that were cleared fail together again, it is their number or their company that
        // the tool minds, and from then on the parts stay apart.
        let is_first_search = rejoin && group.last_step.is_none() && !self.searched.contains(&step);
        let last_step = (is_first_search || group.last_step.is_some()).then_some(step);
        self.searched.push(step);

        let mut members = group.members;
        members.retain(|member| !suspects.contains(member));
        let alone = suspects.iter().rev().map(|&member| vec![member]);
        let halves = [members.split_off(members.len() / 2), members];
        self.groups
            .extend(halves.into_iter().chain(alone).map(|members| Group { members, last_step }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The members that end up failing alone, the number that get through, and the runs it took.
    fn work_through(fails: impl Fn(&[usize]) -> bool) -> (Vec<usize>, usize, usize) {
        let (mut worklist, mut lost, mut through, mut runs) =
            (Worklist::new(vec![(0..1000).collect()]), vec![], 0, 0);
        while let Some(group) = worklist.pop() {
            runs += 1;
            match (fails(&group.members), group.last_step) {
                (true, _) if group.members.len() == 1 => lost.extend(group.members),
                (true, _) => worklist.split(group, 0, &[], true),
                (false, Some(_)) => worklist.clear(group.members),
                (false, None) => through += group.members.len(),
            }
        }
        (lost, through, runs)
    }

    #[test]
    fn a_failure_costs_only_its_programs() {
        let (lost, through, runs) =
            work_through(|members| members.contains(&7) || members.contains(&700));
        assert_eq!((lost, through), (vec![7, 700], 998));
        assert!(runs <= 40, "{runs}");
    }

    #[test]
    fn a_tool_that_only_minds_the_size_costs_nothing() {
        let (lost, through, _) = work_through(|members| members.len() > 100);
        assert_eq!((lost, through), (vec![], 1000));
    }
}
