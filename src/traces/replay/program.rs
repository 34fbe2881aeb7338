//! The traced classes of a recording.

use std::iter;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::journal::Journal;
use crate::lang::frameworks::conduct::is_of_collections;
use crate::lang::jvm::{ClassFile, Code, Constant, MAX_ANCESTORS, Member, MethodInfo, Op};
use crate::traces::trace::{ClassShape, FieldShape, Symbol, Value};

pub struct TracedClasses<'r> {
    classes: Vec<LoadedClass<'r>>,
    by_name: FxHashMap<String, usize>,
}

struct LoadedClass<'r> {
    class: ClassFile,
    bytes: &'r [u8],
    first_method: usize,
}

impl<'r> TracedClasses<'r> {
    pub fn parse(files: &'r [Vec<u8>]) -> Result<Self> {
        let mut program = Self { classes: Vec::new(), by_name: FxHashMap::default() };
        let mut first_method = 0;
        for (index, bytes) in files.iter().enumerate() {
            let class =
                ClassFile::parse(bytes).with_context(|| format!("class {index} is damaged"))?;
            let methods = class.methods.len();
            program.by_name.insert(class.name.clone(), index);
            program.classes.push(LoadedClass { class, bytes, first_method });
            first_method += methods;
        }
        Ok(program)
    }

    /// The method that events call by this number.
    pub fn method(&self, number: usize) -> Option<(&ClassFile, &MethodInfo, Code)> {
        let after = self.classes.partition_point(|loaded| loaded.first_method <= number);
        let LoadedClass { class, bytes, first_method } = &self.classes[after.checked_sub(1)?];
        let method = class.methods.get(number - first_method)?;
        Some((class, method, class.code(method, bytes)?))
    }

    pub fn has(&self, class: &str) -> bool {
        self.by_name.contains_key(class)
    }

    /// The class that declares a field, which code may name through a subclass.
    pub fn field_owner<'a>(&'a self, field: Member<'a>) -> &'a str {
        let declares =
            |loaded: &&LoadedClass<'_>| loaded.class.fields.iter().any(|it| it.name == field.name);
        self.lineage(field.owner).find(declares).map_or(field.owner, |loaded| &loaded.class.name)
    }

    /// The annotated fields that a class declares or inherits, as `demo/Cart.total`.
    pub fn annotated_fields(&self, class: &str) -> impl Iterator<Item = String> {
        self.lineage(class).flat_map(|LoadedClass { class, .. }| {
            let annotated = class.fields.iter().filter(|it| it.is_annotated);
            annotated.map(|field| format!("{}.{}", class.name, field.name))
        })
    }

    /// The number of the method that its owner declares or inherits from a traced class.
    pub fn resolve(&self, callee: Member<'_>) -> Option<usize> {
        self.lineage(callee.owner).find_map(|loaded| {
            let is_it =
                |it: &MethodInfo| it.name == callee.name && it.descriptor == callee.descriptor;
            Some(loaded.first_method + loaded.class.methods.iter().position(is_it)?)
        })
    }

    /// The class itself if it is not traced, else its nearest superclass that is not.
    pub fn library_ancestor<'a>(&'a self, class: &'a str) -> &'a str {
        self.lineage(class).last().and_then(|top| top.class.superclass.as_deref()).unwrap_or(class)
    }

    /// The library's class that one extends, unless it overrides a method that collections have.
    pub fn plain_ancestor<'a>(&'a self, class: &'a str) -> Option<&'a str> {
        let mut methods = self.lineage(class).flat_map(|it| &it.class.methods);
        (!methods.any(|it| is_of_collections(&it.name))).then(|| self.library_ancestor(class))
    }

    /// The fields of every class, for the trace.
    pub fn shapes(&self, journal: &mut Journal) -> FxHashMap<Symbol, ClassShape> {
        let shape = |LoadedClass { class, bytes, .. }: &LoadedClass<'_>| {
            let bare =
                class.methods.iter().filter(|it| it.descriptor.starts_with("()") && !it.is_bridge);
            let getters = bare.map(|method| {
                let field =
                    returned_field(class, bytes, method).map(|it| journal.symbols.intern(it));
                (journal.symbols.intern(&method.name), field)
            });
            let getters = getters.collect();
            let fields = class.fields.iter().map(|field| {
                let label = journal.label(&field.name, &field.descriptor);
                FieldShape {
                    name: label.name,
                    type_name: label.type_name,
                    is_static: field.is_static,
                    is_final: field.is_final,
                    is_annotated: field.is_annotated,
                    constant: label.typed(match field.constant.map(|it| class.pool.constant(it)) {
                        Some(Constant::Int(number)) => Value::Int(number.into()),
                        Some(Constant::Long(number)) => Value::Int(number),
                        Some(Constant::Float(number)) => Value::Float(number),
                        Some(Constant::Double(number)) => Value::Double(number),
                        Some(Constant::String(text)) => Value::Text(journal.symbols.intern(text)),
                        _ => Value::Unknown,
                    }),
                }
            });
            let fields = fields.collect();
            let mut dotted = |name: &String| journal.symbols.intern(&name.replace('/', "."));
            (
                dotted(&class.name),
                ClassShape {
                    superclass: class.superclass.as_ref().map(dotted),
                    fields,
                    getters,
                    defines_equality: class.declares("equals") || class.declares("hashCode"),
                },
            )
        };
        self.classes.iter().map(shape).collect()
    }

    fn lineage(&self, class: &str) -> impl Iterator<Item = &LoadedClass<'r>> {
        let find = |name: &str| Some(&self.classes[*self.by_name.get(name)?]);
        iter::successors(find(class), move |loaded| find(loaded.class.superclass.as_ref()?))
            .take(MAX_ANCESTORS)
    }
}

/// The name of the field of its own class that a method does nothing but return.
fn returned_field<'c>(class: &'c ClassFile, bytes: &[u8], method: &MethodInfo) -> Option<&'c str> {
    /// With its tables of lines and variables, such a method takes fewer bytes than this.
    const MAX_BYTES: usize = 128;
    let is_short = method.code.as_ref()?.len() < MAX_BYTES && !method.is_static;
    let code = is_short.then(|| class.code(method, bytes))??;
    match Vec::from_iter(code.ops().map(|it| it.1))[..] {
        [Op::Load(_, 0), &Op::GetField(field), Op::Return(_)] => {
            class.pool.member(field).filter(|it| it.owner == class.name).map(|it| it.name)
        }
        _ => None,
    }
}
