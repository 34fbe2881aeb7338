//! The JVM's own formats: class files, descriptors, control flow and the class path.

mod annotations;
mod class_file;
mod classpath;
mod code;
mod control_flow;
mod descriptor;
mod fingerprint;
mod instruction;
mod locals;
mod pool;

pub use annotations::Annotations;
pub use class_file::{ClassFile, FieldInfo, MethodInfo};
pub use classpath::ClassPath;
pub use code::Code;
pub use control_flow::ControlFlowGraph;
pub use descriptor::{MethodDescriptor, Sort, type_name};
pub use fingerprint::{ClassPrint, MethodPrint, name_hash};
pub use instruction::{Arithmetic, Comparison, Instruction, InvokeKind, Op, Shuffle};
pub use locals::FrameTable;
pub use pool::{Constant, ConstantPool, Dynamic, Member, MethodHandle};

/// `demo.Outer` for `demo.Outer$Inner`.
pub fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

/// Deeper than any real hierarchy, and an end to a circular one.
pub const MAX_ANCESTORS: usize = 50;
