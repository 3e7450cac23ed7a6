//! A function as a reader finds it: names for values, blocks in any order, memory and calls. `N` is
//! whatever the format uses as a name.

use canonball_ir::{
    Environment, Flags, IntOp, IntPredicate, Lane, Literal, MAX_LANES, Op, Promise, Resize, Scalar,
    Type,
};

#[derive(Clone)]
pub(crate) enum Expr<N> {
    /// A value of the function. One with a type is a number, and must have that type.
    Named(N, Option<Type>),
    Const(Literal),
    Apply(Op, Flags, Type, Vec<Self>),
    /// With the block that each operand comes from.
    Phi(Flags, Vec<(N, Self)>),
    Promised(Promise, Box<Self>),
    /// Its parts are evaluated in their order.
    Tuple(Vec<Self>),
    Field(Box<Self>, usize),
    Call(N, Vec<Self>),
    /// A call of a function that is not known, and only takes numbers. They are results.
    Observe(String, Vec<Self>),
    /// A call of one that only gives a number, which is an input. Unless it is pure, each call gives another.
    Supply {
        callee: String,
        ty: Type,
        is_pure: bool,
    },
    /// An input for which this is false is beyond the limits.
    Require(Box<Self>),
    /// A select between pointers or aggregates.
    Choose(Box<[Self; 3]>),

    /// A pointer to so many new bytes, and what they hold at first.
    Slot(u64, Option<Box<Self>>),
    /// A pointer to memory that exists because it is named, as a PTX register does.
    Variable(N),
    /// A pointer to one of the function's [`Buffer`]s.
    Global(N),
    /// A pointer to a variable that other modules have too.
    Extern {
        name: String,
        size: u64,
        is_constant: bool,
    },
    /// A pointer to so many constant bytes, with each number in them at its offset.
    Table(u64, Vec<(u64, Literal)>),
    Null,
    /// A pointer as a 64-bit integer.
    AddressOf(Box<Self>),
    ComparePointers(IntPredicate, Box<[Self; 2]>),
    /// A pointer, plus an index times a size.
    Offset(Box<Self>, Box<Self>, u64),
    /// Without a type, it loads a pointer.
    Load(Box<Self>, Option<Type>),
    /// The pointer, then the value.
    Store(Box<Self>, Box<Self>),
    /// To the first pointer from the second, so many bytes.
    Copy(Box<Self>, Box<Self>, u64),
    /// Makes a whole slot undefined.
    Clear(Box<Self>),
}

impl<N: Clone> Expr<N> {
    pub(crate) fn of<const COUNT: usize>(op: Op, ty: Type, operands: [Self; COUNT]) -> Self {
        Self::Apply(op, Flags::empty(), ty, operands.into())
    }

    pub(crate) fn splat(ty: Type, bits: u64) -> Self {
        Self::Const(Literal::splat(ty, bits & ty.scalar.mask()))
    }

    pub(crate) const fn nothing() -> Self {
        Self::Tuple(Vec::new())
    }

    /// Its type, if it is a number and that shows without evaluating it.
    pub(crate) fn ty(&self) -> Option<Type> {
        match self {
            Self::Named(_, ty) | Self::Load(_, ty) => *ty,
            Self::Const(Literal { ty, .. })
            | Self::Apply(_, _, ty, _)
            | Self::Supply { ty, .. } => Some(*ty),
            Self::AddressOf(_) => Some(Type::int(64)),
            Self::Promised(_, inner) => inner.ty(),
            Self::Field(tuple, index) if let Self::Tuple(parts) = &**tuple => {
                parts.get(*index)?.ty()
            }
            _ => None,
        }
    }

    /// It and all that it is made of, but for the operands of a phi.
    pub(crate) fn visit(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        let mut all = |parts: &[Self]| parts.iter().for_each(|part| part.visit(visit));
        match self {
            Self::Apply(_, _, _, parts)
            | Self::Tuple(parts)
            | Self::Call(_, parts)
            | Self::Observe(_, parts) => all(parts),
            Self::Choose(parts) => all(&parts[..]),
            Self::ComparePointers(_, parts) => all(&parts[..]),
            Self::Promised(_, one) | Self::Field(one, _) | Self::Slot(_, Some(one)) => {
                one.visit(visit)
            }
            Self::Require(one) | Self::AddressOf(one) | Self::Load(one, _) | Self::Clear(one) => {
                one.visit(visit)
            }
            Self::Offset(a, b, _) | Self::Store(a, b) | Self::Copy(a, b, _) => {
                [a, b].into_iter().for_each(|part| part.visit(visit))
            }
            Self::Named(..)
            | Self::Const(_)
            | Self::Phi(..)
            | Self::Supply { .. }
            | Self::Slot(_, None)
            | Self::Variable(_) => {}
            Self::Global(_) | Self::Extern { .. } | Self::Table(..) | Self::Null => {}
        }
    }

    /// Whether each operation in it takes its operands.
    pub(crate) fn is_well_typed(&self) -> bool {
        let Self::Apply(op, _, ty, operands) = self else { return true };
        let types: Option<Vec<_>> = operands.iter().map(Self::ty).collect();
        types.is_some_and(|types| op.accepts(&types, *ty))
            && operands.iter().all(Self::is_well_typed)
    }

    pub(crate) fn promised(self, promise: Promise) -> Self {
        if promise == Promise::NONE { self } else { Self::Promised(promise, self.into()) }
    }

    /// Evaluates `effect` first.
    pub(crate) fn after(self, effect: Self) -> Self {
        Self::Field(Self::Tuple(vec![effect, self]).into(), 1)
    }

    pub(crate) fn plus_bytes(self, bytes: u64) -> Self {
        Self::Offset(self.into(), Self::splat(Type::int(64), bytes).into(), 1)
    }

    pub(crate) fn store(self, value: Self) -> Self {
        Self::Store(self.into(), value.into())
    }

    /// `op` of this integer and a constant.
    pub(crate) fn with(self, op: IntOp, ty: Type, bits: u64) -> Self {
        Self::of(Op::Int(op), ty, [self, Self::splat(ty, bits)])
    }

    pub(crate) fn compared(self, predicate: IntPredicate, ty: Type, bits: u64) -> Self {
        Self::of(Op::ICmp(predicate), ty.as_bool(), [self, Self::splat(ty, bits)])
    }

    /// Whether the sign bit of this float is set.
    pub(crate) fn sign_test(self, ty: Type) -> Self {
        Self::of(Op::Bitcast, ty.as_int(), [self]).compared(IntPredicate::Slt, ty.as_int(), 0)
    }

    /// This integer of type `from`, cut or extended to lanes of `to`.
    pub(crate) fn resized(self, from: Type, to: Scalar, signed: bool) -> Self {
        let resize = match from.scalar.width().cmp(&to.width()) {
            std::cmp::Ordering::Equal => return self,
            std::cmp::Ordering::Greater => Resize::Trunc,
            std::cmp::Ordering::Less if signed => Resize::SExt,
            std::cmp::Ordering::Less => Resize::ZExt,
        };
        Self::of(Op::Resize(resize), from.with_scalar(to), [self])
    }

    pub(crate) fn lane(self, ty: Type, lane: u8) -> Self {
        if ty.is_vector() {
            Self::of(Op::ExtractLane(lane), ty.with_lanes(1), [self])
        } else {
            self
        }
    }

    pub(crate) fn vector(ty: Type, lanes: impl IntoIterator<Item = Self>) -> Self {
        let insert = |vector, (index, lane)| match ty.is_vector() {
            true => Self::of(Op::InsertLane(index), ty, [vector, lane]),
            false => lane,
        };
        (0..=u8::MAX).zip(lanes).fold(Self::Const(Literal::filled(ty, Lane::Undef)), insert)
    }

    /// A scalar in every lane of `shape`. A vector stays as it is.
    pub(crate) fn broadcast(self, shape: Type) -> Self {
        let Some(ty) = self.ty().filter(|ty| ty.lanes < shape.lanes) else { return self };
        let pair = Self::vector(ty.with_lanes(2), [self]);
        let mut mask = [None; MAX_LANES];
        mask[..shape.lane_count()].fill(Some(0));
        let other = Self::Const(Literal::filled(ty.with_lanes(2), Lane::Undef));
        Self::of(Op::Shuffle(mask), ty.with_lanes(shape.lanes), [pair, other])
    }

    /// What `at_lane` gives for the lane that this integer names, and poison if it names none.
    pub(crate) fn choose_lane(self, lanes: u8, ty: Type, at_lane: impl Fn(u8) -> Self) -> Self {
        let poison = Self::Const(Literal::filled(ty, Lane::Poison));
        let index = self.ty().unwrap_or(Type::BOOL);
        if let Self::Const(literal) = &self {
            let lane = literal.bits().next().filter(|&lane| lane < lanes.into());
            return lane.map_or(poison, |lane| at_lane(lane as u8));
        }
        (0..lanes).filter(|&lane| u64::from(lane) <= index.scalar.mask()).fold(
            poison,
            |others, lane| {
                let is_it = self.clone().compared(IntPredicate::Eq, index, lane.into());
                Self::of(Op::Select, ty, [is_it, at_lane(lane), others])
            },
        )
    }
}

pub(crate) struct Statement<N> {
    pub(crate) at: usize,
    pub(crate) name: Option<N>,
    pub(crate) expr: Expr<N>,
}

pub(crate) enum Exit<N> {
    /// [`Expr::nothing`] for a function without a result.
    Return(Expr<N>),
    Jump(N),
    /// To the block of the first condition that holds, and otherwise to the last.
    Branch(Vec<(Expr<N>, N)>, N),
    Unreachable,
}

pub(crate) struct Block<N> {
    pub(crate) label: N,
    /// Where the label is, if it is written.
    pub(crate) label_at: Option<usize>,
    pub(crate) statements: Vec<Statement<N>>,
    pub(crate) exit: Exit<N>,
    pub(crate) exit_at: usize,
}

impl<N: Copy> Block<N> {
    pub(crate) const fn new(label: N, label_at: Option<usize>) -> Self {
        Self { label, label_at, statements: Vec::new(), exit: Exit::Unreachable, exit_at: 0 }
    }

    /// The operands of each of its phis.
    pub(super) fn phis(&self) -> impl Iterator<Item = &[(N, Expr<N>)]> {
        self.statements.iter().filter_map(|statement| match &statement.expr {
            Expr::Phi(_, incoming) => Some(&incoming[..]),
            _ => None,
        })
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = N> {
        let (cases, last) = match &self.exit {
            Exit::Jump(target) => (&[][..], Some(*target)),
            Exit::Branch(cases, otherwise) => (&cases[..], Some(*otherwise)),
            Exit::Return(_) | Exit::Unreachable => (&[][..], None),
        };
        cases.iter().map(|case| case.1).chain(last)
    }
}

pub(crate) struct Param<N> {
    pub(crate) name: N,
    /// Where its name is, if that is written.
    pub(crate) at: Option<usize>,
    pub(crate) passing: Passing,
}

#[derive(Clone, Copy)]
pub(crate) enum Passing {
    Value(Type, Promise),
    /// A pointer to a copy of the argument, as GLSL passes them.
    Reference(Type),
    Pointer,
}

/// Memory that an entry point shares with its host. Each member is an argument, and each that
/// it writes is a result.
pub(crate) struct Buffer<N> {
    pub(crate) name: N,
    pub(crate) size: u64,
    pub(crate) members: Vec<(u64, Type)>,
    /// How many of them there are if an array of unknown length has one element. The others count only if
    /// the function goes past these.
    pub(crate) fewest: usize,
}

pub(crate) struct Draft<N> {
    pub(crate) at: usize,
    pub(crate) environment: Environment,
    pub(crate) params: Vec<Param<N>>,
    pub(crate) buffers: Vec<Buffer<N>>,
    pub(crate) blocks: Vec<Block<N>>,
    /// `None` if it returns no number.
    pub(crate) result: Option<Type>,
    pub(crate) result_promise: Promise,
    pub(crate) rounding_change: Option<RoundingChange>,
    pub(crate) memory: MemoryPromises,
    /// Whether its vectors have a length that only the reader has chosen.
    pub(crate) is_scalable: bool,
}

/// What a function's attributes say of its stores. Arguments are known by their positions.
#[derive(Default)]
pub(crate) struct MemoryPromises {
    pub(crate) writes_nothing: bool,
    pub(crate) read_only: Vec<usize>,
    /// The caller does not look at what these point to afterwards.
    pub(crate) dead_on_return: Vec<usize>,
}

/// A function's call of `llvm.set.rounding`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RoundingChange {
    /// Its operations have the modes that it sets.
    Followed,
    /// LangRef, "Floating-Point Environment": without strictfp it is compiled for the default mode, and
    /// owed no result.
    Undeclared,
}

impl<N> Draft<N> {
    /// With no blocks yet, no buffers, and no promise about its result.
    pub(crate) fn new(
        at: usize,
        environment: Environment,
        params: Vec<Param<N>>,
        result: Option<Type>,
    ) -> Self {
        let (buffers, blocks) = (Vec::new(), Vec::new());
        Self {
            at,
            environment,
            params,
            buffers,
            blocks,
            result,
            result_promise: Promise::NONE,
            rounding_change: None,
            memory: MemoryPromises::default(),
            is_scalable: false,
        }
    }
}
