//! Java methods as flat lists of small units, which a replay can enter at any line.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::lang::java::layout::Lines;
use crate::sources::project::SourceFile;
use crate::traces::trace::Symbol;
use crate::traces::trace::known::{Known, Operator, Primitive};

/// An index into [`super::program::SourceProgram::classes`].
pub type ClassId = usize;
/// An index into [`SourceMethod::locals`].
pub type LocalIndex = usize;

pub struct SourceClass {
    /// Without package or outer class. Empty for an anonymous class.
    pub name: Symbol,
    pub file: Arc<SourceFile>,
    pub outer: Option<ClassId>,
    /// The simple names of the superclass and then of the interfaces.
    pub supertypes: Vec<Symbol>,
    pub fields: Vec<SourceField>,
    /// With the constructors, named `<init>`, and the static initialiser, named `<clinit>`.
    pub methods: Vec<Rc<SourceMethod>>,
    pub is_enum: bool,
}

#[derive(Clone, Copy)]
pub struct SourceField {
    pub name: Symbol,
    pub primitive: Option<Primitive>,
    pub is_static: bool,
    pub is_final: bool,
    pub is_enum_constant: bool,
}

pub struct SourceMethod {
    pub name: Symbol,
    pub kind: MethodKind,
    pub class: ClassId,
    pub lines: Lines,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub parameters: usize,
    pub has_varargs: bool,
    pub returns: Option<Primitive>,
    pub units: Vec<Unit>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MethodKind {
    /// It leaves by `return`, by `throw`, or with a step on its closing brace.
    Written,
    /// A static method that the framework runs before the recording starts.
    BeforeAll,
    Lambda,
    /// A default constructor or a static initialiser, which has no closing brace.
    Implicit,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub name: Symbol,
    pub primitive: Option<Primitive>,
}

pub struct Unit {
    pub lines: Lines,
    pub action: UnitAction,
    /// The names of the methods that it calls.
    pub calls: Vec<Symbol>,
    /// What it may change.
    pub targets: Vec<Target>,
    /// In a loop whose head and body share a line, so that one step covers many iterations.
    pub is_in_tight_loop: bool,
}

/// Jump targets are indexes into [`SourceMethod::units`]; one past the last leaves the method.
pub enum UnitAction {
    Run(Expr),
    /// Goes to the next unit if the condition holds.
    Branch {
        condition: Expr,
        otherwise: usize,
        reach: ControlRegion,
    },
    Switch {
        subject: Expr,
        arms: Vec<(Vec<Expr>, usize)>,
        default: usize,
        reach: ControlRegion,
    },
    /// Part of a statement's structure, with no line of its own.
    Goto(usize),
    /// `break` or `continue`.
    Leave(usize),
    Return(Option<Expr>),
    Throw(Expr),
    Catch {
        exception: LocalIndex,
        reach: ControlRegion,
    },
}

/// The code that is control dependent on a decision.
#[derive(Default)]
pub struct ControlRegion {
    /// The units that run or not because of it.
    pub units: Range<usize>,
    /// What those units may change.
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The variable is assigned.
    Variable(VariableRef),
    /// A field of the object in the variable is assigned.
    FieldOf(VariableRef, Symbol),
    /// This method is called on the object in the variable, as a statement.
    CallOn(VariableRef, Symbol),
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableRef {
    Local(LocalIndex),
    Named(Symbol),
    This,
}

pub enum Expr {
    /// `offset` is set for a literal that can be an input.
    Literal {
        value: Known,
        offset: Option<u32>,
    },
    Local(LocalIndex),
    /// A field, a captured variable or the start of a qualified name.
    Name {
        name: Symbol,
        offset: u32,
    },
    This,
    Super,
    Field {
        object: Box<Expr>,
        name: Symbol,
        offset: u32,
    },
    Element {
        array: Box<Expr>,
        index: Box<Expr>,
    },
    /// With an operator it is a compound assignment; `x++` yields the old value.
    Assign {
        target: Box<Expr>,
        operator: Option<Operator>,
        value: Box<Expr>,
        yields_old: bool,
    },
    Binary(Operator, Box<[Expr; 2]>),
    /// The condition and both values. `&&` and `||` are choices too.
    Choice(Box<[Expr; 3]>),
    Cast(Option<Primitive>, Box<Expr>),
    Call(CallExpr),
    /// `this(...)` or `super(...)`. Without arguments it passes on those of its own method.
    Construct {
        on_this: bool,
        arguments: Option<Vec<Expr>>,
    },
    New {
        type_name: Symbol,
        arguments: Vec<Expr>,
        body: Option<ClassId>,
    },
    NewArray {
        lengths: Vec<Expr>,
        element: Option<Primitive>,
    },
    ArrayOf {
        elements: Vec<Expr>,
        element: Option<Primitive>,
        offset: Option<u32>,
    },
    Lambda(Rc<SourceMethod>),
    /// Anything else: an unknown value that depends on these.
    Blend(Vec<Expr>),
}

pub struct CallExpr {
    pub receiver: Option<Box<Expr>>,
    pub name: Symbol,
    pub arguments: Vec<Expr>,
    /// A library call whose result is dropped was made for its effect.
    pub is_statement: bool,
}

impl Expr {
    pub fn constant(value: Known) -> Self {
        Self::Literal { value, offset: None }
    }

    pub fn as_variable(&self) -> Option<VariableRef> {
        match self {
            Self::Local(slot) => Some(VariableRef::Local(*slot)),
            Self::Name { name, .. } => Some(VariableRef::Named(*name)),
            Self::This => Some(VariableRef::This),
            Self::Field { object, name, .. } if matches!(**object, Self::This) => {
                Some(VariableRef::Named(*name))
            }
            _ => None,
        }
    }

    pub fn assign(target: Self, value: Self) -> Self {
        Self::Assign {
            target: target.into(),
            operator: None,
            value: value.into(),
            yields_old: false,
        }
    }
}

impl UnitAction {
    pub fn reach_mut(&mut self) -> Option<&mut ControlRegion> {
        match self {
            Self::Branch { reach, .. } | Self::Switch { reach, .. } | Self::Catch { reach, .. } => {
                Some(reach)
            }
            _ => None,
        }
    }
}

impl SourceMethod {
    pub fn accepts(&self, arguments: usize) -> bool {
        arguments == self.parameters || self.has_varargs && arguments + 1 >= self.parameters
    }
}
